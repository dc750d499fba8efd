---
- name: Observe and plan, or apply a plan
  brokerlab.kafka.rebalance_run:
    lab: "{{ _lab }}"
  run_once: true # noqa: run-once[task]
  register: rebalance_result
