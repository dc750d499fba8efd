---
- name: Record the failure
  brokerlab.kafka.lab_failed:
    lab: "{{ _lab }}"
  delegate_to: localhost
  delegate_facts: true
  run_once: true # noqa: run-once[task]
