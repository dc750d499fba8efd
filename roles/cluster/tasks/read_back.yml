---
- name: Read back the settings in force
  brokerlab.kafka.cluster_describe:
    tuning: "{{ _tuning | default({}) }}"
  become: "{{ _cluster_become }}"

- name: Note the cluster's description
  ansible.builtin.set_fact:
    _cluster: "{{ hostvars[groups.kafka_broker[0]]._cluster_as_seen }}" # noqa: var-naming[no-role-prefix]
  run_once: true # noqa: run-once[task]
