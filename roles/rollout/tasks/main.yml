---
- name: Roll the profile out
  brokerlab.kafka.rollout_run:
    lab: "{{ _lab }}"
    back: false
  run_once: true # noqa: run-once[task]
  register: rollout_result
