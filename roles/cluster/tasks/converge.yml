---
- name: Tune the brokers' kernels and disks, and record everyone's
  ansible.builtin.import_role:
    name: brokerlab.kafka.tuning
    rolespec_validate: false
  vars:
    tuning_profile: ""
    tuning_kernel: "{{ _cluster_mine.kernel }}"
    tuning_disk: "{{ _cluster_mine.disk }}"
    tuning_paths: "{{ _disks_mounts | default([]) or [_cluster_inspection.layout.data] }}"
    tuning_apply: "{{ _cluster_tunes }}"

- name: Install the JMX exporter
  ansible.builtin.include_role:
    name: brokerlab.kafka.jmx_exporter
  vars:
    _jmx_exporter_node:
      dir: "{{ _cluster_inspection.layout.install }}/addons"
      address: "{{ _cluster_plan.topology.sites[inventory_hostname].address }}"
      become: "{{ _cluster_become }}"
  when:
    - jmx_exporter_enabled | default(false) | bool or prometheus_enabled | default(false) | bool
    - "'kafka_broker' in group_names"

- name: Configure ZooKeeper
  ansible.builtin.import_role:
    name: brokerlab.kafka.zookeeper
    rolespec_validate: false
  when: "'zookeeper' in _cluster_mine.services"

- name: Configure Kafka
  ansible.builtin.import_role:
    name: brokerlab.kafka.kafka
    rolespec_validate: false
  when: "'kafka' in _cluster_mine.services"

- name: Restart the nodes whose settings changed
  ansible.builtin.import_tasks: restart.yml
  tags: [restart]

- name: Read the settings back
  ansible.builtin.import_tasks: read_back.yml
  when: not ansible_check_mode
