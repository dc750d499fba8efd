---
# The safety checks and the restarts are one task, so no tag can part them.
- name: Roll out the profile
  brokerlab.kafka.rollout_run:
    lab: "{{ _lab }}"
    hosts: "{{ ansible_play_hosts | map('extract', hostvars, '_production_access') }}"
    variables: "{{ lookup('brokerlab.kafka.lab_variables', 'production_*', 'rollout_*', exclude='*_unit') }}"
    back: false
  run_once: true # noqa: run-once[task]
  register: rollout_result
  tags: rollout
