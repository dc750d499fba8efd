---
- name: Begin the run
  brokerlab.kafka.lab_begin:
    lab: "{{ _lab }}"
    suite: "{{ _lab_suite.name | default('baseline') }}"
    destroys: "{{ _lab_destroys | default(false) }}"
