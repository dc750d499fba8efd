---
- name: Create the run's folder
  ansible.builtin.import_role:
    name: brokerlab.kafka.lab
    tasks_from: begin

- name: Record the plan
  brokerlab.kafka.drill_begin:
    lab: "{{ _lab }}"
