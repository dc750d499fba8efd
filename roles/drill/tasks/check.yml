---
- name: Check the drills, and finish undoing an interrupted one
  brokerlab.kafka.drill_check:
    lab: "{{ _lab }}"
    variables: >-
      {{ lookup('brokerlab.kafka.lab_variables',
                'lab_drill', 'drill_recovery_timeout', 'cloud_*', 'kafka_version', 'kafka_metadata_mode') }}
  register: _lab_suite # noqa: var-naming[no-role-prefix]

- name: Check the drills against the machines' deadline and the spending limit
  ansible.builtin.include_role:
    name: brokerlab.kafka.cloud
    tasks_from: admit
  when: _lab.is_cloud
