---
- name: Wait for a healthy cluster, and read the brokers' settings
  brokerlab.kafka.cluster_settings:
    config_dir: "{{ _cluster_first_broker.layout.config }}"
    health_timeout: "{{ _cluster_first_broker.variables.kafka_health_timeout }}"
    min_insync_replicas: "{{ _cluster_min_insync_replicas | default(omit) }}"
  become: "{{ not _cluster_first_broker.local }}"
  delegate_to: "{{ groups.kafka_broker[0] }}"
  run_once: true # noqa: run-once[task]
  register: _cluster_settings

- name: Read back the settings in force on each host
  brokerlab.kafka.cluster_describe:
    lab: "{{ _lab }}"
    host: "{{ inventory_hostname }}"
    inspection: "{{ _cluster_inspection }}"
    tuning: "{{ _tuning | default({}) }}"
    cluster_id: "{{ _cluster_settings.cluster_id }}"
    broker: "{{ _cluster_settings.brokers[inventory_hostname] | default({}) }}"
  become: "{{ _cluster_become }}"

- name: Record the cluster's description
  ansible.builtin.set_fact:
    _cluster: "{{ hostvars[groups.kafka_broker[0]]._cluster_as_seen }}" # noqa: var-naming[no-role-prefix]
  run_once: true # noqa: run-once[task]
