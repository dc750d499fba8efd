---
- name: Open the lab
  brokerlab.kafka.lab_open:
    may_fork: "{{ _lab_may_fork | default(false) }}"
  delegate_to: localhost
  delegate_facts: true
  run_once: true # noqa: run-once[task]
  when: hostvars['localhost']['_lab_opened'] is not defined
  tags: always
