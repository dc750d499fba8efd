---
- name: Undo the tuning
  hosts: vm
  gather_facts: false
  tasks:
    - name: Restore the originals
      ansible.builtin.import_role:
        name: brokerlab.kafka.tuning
        tasks_from: restore
