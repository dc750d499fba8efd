---
- name: Unmount and wipe the data disks
  ansible.builtin.import_tasks: converge.yml
  vars:
    _disks_state: absent
