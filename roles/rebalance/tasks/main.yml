---
- name: Observe and plan, or apply a plan
  brokerlab.kafka.rebalance_run:
    lab: "{{ _lab }}"
    hosts: "{{ ansible_play_hosts | map('extract', hostvars, '_production_access') }}"
    variables: "{{ lookup('brokerlab.kafka.lab_variables', 'production_*', 'rebalance_*', exclude='*_unit') }}"
  run_once: true # noqa: run-once[task]
  register: rebalance_result
  tags: rebalance
