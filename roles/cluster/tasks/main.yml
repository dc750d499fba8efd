---
- name: Deploy the cluster
  any_errors_fatal: true
  block:
    - name: Inspect the hosts and plan the cluster
      ansible.builtin.import_role:
        name: brokerlab.kafka.preflight
        rolespec_validate: false

    - name: Provide Java
      ansible.builtin.import_tasks: java.yml

    - name: Install Kafka
      brokerlab.kafka.cluster_install:
      become: "{{ _cluster_become }}"

    - name: Install certificates
      ansible.builtin.import_role:
        name: brokerlab.kafka.tls
        rolespec_validate: false
      when: _cluster_plan.ca is not none

    - name: Format and mount the data disks
      ansible.builtin.include_role:
        name: brokerlab.kafka.disks
      when: _cluster_become and _cluster_mine.services | length > 0

    - name: Tune and start
      ansible.builtin.import_tasks: converge.yml

    - name: Run Prometheus
      ansible.builtin.include_role:
        name: brokerlab.kafka.prometheus
      when: prometheus_enabled | default(false) | bool and not ansible_check_mode
