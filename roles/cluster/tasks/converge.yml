---
- name: Tune the brokers' kernels and disks, and record everyone's
  ansible.builtin.import_role:
    name: brokerlab.kafka.tuning
    rolespec_validate: false
  vars:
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

- name: Wait until the nodes are serving
  brokerlab.kafka.cluster_wait:
    config_dir: "{{ _cluster_inspection.layout.config }}"
    services: "{{ _cluster_mine.services }}"
    min_insync_replicas: "{{ _cluster_mine.broker['min.insync.replicas'] | default(omit) }}"
  become: "{{ _cluster_become }}"
  when: _cluster_mine.services | length > 0

- name: List the nodes that must restart
  brokerlab.kafka.cluster_roll_order:
  register: _cluster_roll
  run_once: true # noqa: run-once[task]

- name: Restart one node at a time, with the cluster healthy before and after
  brokerlab.kafka.cluster_node:
    host: "{{ _cluster_turn.host }}"
    service: "{{ _cluster_turn.service }}"
    restart: true
  become: "{{ _lab.kind != 'local' }}"
  delegate_to: "{{ _cluster_turn.host }}"
  run_once: true # noqa: run-once[task]
  register: _cluster_restart
  loop: "{{ _cluster_roll.nodes }}"
  loop_control:
    loop_var: _cluster_turn
    label: "{{ _cluster_turn.service }} on {{ _cluster_turn.host }}"
    break_when: _cluster_restart is failed or _cluster_restart is unreachable

- name: Read the settings back
  ansible.builtin.import_tasks: read_back.yml
  when: not ansible_check_mode
