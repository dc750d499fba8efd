---
- name: Format and mount the data disks
  ansible.builtin.import_tasks: converge.yml
  vars:
    _disks_state: mounted

- name: Install the filesystem's tools and try again
  when: _disks_result.missing_package is defined
  ansible.builtin.include_tasks: install.yml
