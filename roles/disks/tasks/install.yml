---
- name: Install the filesystem's tools
  ansible.builtin.package:
    name: "{{ _disks_result.missing_package }}"
    update_cache: true
  become: true
  # On a first boot, the package manager may be locked for a while.
  retries: 10
  delay: 10

- name: Format and mount the data disks
  ansible.builtin.import_tasks: converge.yml
  vars:
    _disks_state: mounted

- name: Check that the tools were found
  ansible.builtin.assert:
    that: _disks_result.missing_package is undefined
    fail_msg: mkfs.{{ disks_filesystem }} is missing even after installing its package.
    quiet: true
