---
- name: Prepare the data disks
  tags: disks
  block:
    - name: Format and mount the data disks
      ansible.builtin.import_tasks: converge.yml
      vars:
        _disks_state: mounted

    - name: Install the filesystem's tools and try again
      when: _disks_result.missing_package is defined
      ansible.builtin.include_tasks: install.yml

- name: Find the mount points, if tags left the tasks above out
  ansible.builtin.include_tasks:
    file: skipped.yml
    apply:
      tags: always
  when: _disks_result is undefined or _disks_result.unmounted is defined
  tags: always
