---
- name: Take the rollout back
  brokerlab.kafka.rollout_run:
    lab: "{{ _lab }}"
    back: true
  run_once: true # noqa: run-once[task]
  register: rollout_result
