---
- name: Check the drills, and finish undoing an interrupted one
  brokerlab.kafka.drill_check:
    lab: "{{ _lab }}"

- name: Check the drills against the machines' deadline and the spending limit
  brokerlab.kafka.drill_admit:
    lab: "{{ _lab }}"
  when: _lab.kind in ['aws', 'azure', 'gcp']
