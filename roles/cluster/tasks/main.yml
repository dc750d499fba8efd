---
- name: Deploy the cluster
  any_errors_fatal: true
  tags: [cluster]
  block:
    - name: Run the preflight checks
      ansible.builtin.import_role:
        name: brokerlab.kafka.preflight
        rolespec_validate: false

    - name: Install Java, Kafka and certificates
      ansible.builtin.import_tasks: install.yml

    - name: Format and mount the data disks
      when: _cluster_become and _cluster_mine.services | length > 0
      tags: [disks]
      block:
        - name: Run the role disks
          ansible.builtin.include_role:
            name: brokerlab.kafka.disks

    - name: Tune, configure and start
      ansible.builtin.import_tasks: converge.yml

    - name: Run Prometheus
      ansible.builtin.include_role:
        name: brokerlab.kafka.prometheus
      when: prometheus_enabled | default(false) | bool and not ansible_check_mode
      tags: [prometheus]
