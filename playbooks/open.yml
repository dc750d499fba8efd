---
# The first play of every playbook but full_benchmark and provision.
- name: Open the lab
  hosts: localhost
  gather_facts: false
  roles:
    - brokerlab.kafka.lab
  tasks:
    - name: Find the machines of a kept cloud lab
      ansible.builtin.include_role:
        name: brokerlab.kafka.cloud
        tasks_from: find
      when: _lab.kind in ['aws', 'azure', 'gcp'] and not groups.kafka_broker | default([])
