---
- name: Deploy Kafka
  any_errors_fatal: true
  tags: [kafka]
  block:
    - name: Run the preflight checks
      ansible.builtin.import_role:
        name: brokerlab.kafka.preflight
        rolespec_validate: false

    - name: Install Java, Kafka and certificates
      ansible.builtin.import_role:
        name: brokerlab.kafka.cluster
        tasks_from: install
        rolespec_validate: false

    - name: Configure Kafka and start stopped nodes
      ansible.builtin.import_tasks: configure.yml

    - name: Restart the nodes whose configuration changed, one at a time
      ansible.builtin.import_role:
        name: brokerlab.kafka.cluster
        tasks_from: restart
        rolespec_validate: false
