---
- name: Deploy ZooKeeper
  any_errors_fatal: true
  tags: [zookeeper]
  block:
    - name: Run the preflight checks
      ansible.builtin.import_role:
        name: brokerlab.kafka.preflight
        rolespec_validate: false

    - name: Refuse an ensemble that Kafka would not use
      ansible.builtin.fail:
        msg: kafka_metadata_mode is kraft, which has no ZooKeeper. Set it to zookeeper, and kafka_version to 3.9.2.
      when: "'zookeeper' in group_names and _cluster_plan.topology.metadata_mode != 'zookeeper'"
      tags: [always]

    - name: Install Java and Kafka's jars, which include ZooKeeper
      ansible.builtin.import_role:
        name: brokerlab.kafka.cluster
        tasks_from: install
        rolespec_validate: false

    - name: Configure ZooKeeper and start stopped nodes
      ansible.builtin.import_tasks: configure.yml

    - name: Restart the nodes whose configuration changed, one at a time
      ansible.builtin.import_role:
        name: brokerlab.kafka.cluster
        tasks_from: restart
        rolespec_validate: false
