---
- name: Read the machines from Terraform's state
  brokerlab.kafka.cloud_hosts:
    lab: "{{ _lab }}"
    variables: >-
      {{ lookup('brokerlab.kafka.lab_variables',
                'cloud_*provider', 'cloud_*region', 'cloud_*account', 'cloud_backend', 'cloud_terraform') }}
  register: _cloud_machines

- name: Add the machines to the inventory
  ansible.builtin.import_tasks: join.yml
