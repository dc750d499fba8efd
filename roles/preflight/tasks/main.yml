---
- name: Inspect the hosts
  brokerlab.kafka.cluster_inspect:
    installed: "{{ _preflight_installed | default(false) }}"
  become: "{{ _cluster_become }}"

- name: Check and plan the cluster, and get Kafka's jars
  brokerlab.kafka.cluster_plan:
    installed: "{{ _preflight_installed | default(false) }}"
    overrides: "{{ cluster_overrides }}"
  run_once: true # noqa: run-once[task]

- name: Check the data disks
  ansible.builtin.include_role:
    name: brokerlab.kafka.disks
    tasks_from: check
  when: _cluster_become and _cluster_mine.services | length > 0
