---
- name: Read the lab's state
  brokerlab.kafka.cloud_outputs:
    lab: "{{ _lab }}"
  register: _cloud_found

- name: Add the machines to the inventory
  ansible.builtin.import_tasks: join.yml
  vars:
    _cloud_outputs: "{{ _cloud_found.outputs }}"
