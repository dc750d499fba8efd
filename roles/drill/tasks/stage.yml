---
- name: Apply the stage's host settings
  ansible.builtin.include_role:
    name: brokerlab.kafka.cluster
    tasks_from: tune
  vars:
    cluster_overrides: "{{ _drill_overrides }}"
  when: _drill_overrides | length > 0

- name: Run the drills
  brokerlab.kafka.drill_run:
    lab: "{{ _lab }}"
    cluster: "{{ _cluster }}"
    variables: "{{ lookup('brokerlab.kafka.lab_variables', 'drill_recovery_timeout') }}"
    overrides: "{{ _drill_overrides }}"
  run_once: true # noqa: run-once[task]
