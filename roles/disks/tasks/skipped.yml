---
- name: Check the data disks
  ansible.builtin.import_tasks: check.yml

# Kafka would write to the root disk.
- name: Refuse to go on without the data disks
  ansible.builtin.fail:
    msg: Nothing is mounted at {{ _disks_result.unmounted | join(', ') }}. Run the tasks with the tag `disks` too.
  when: _disks_result.unmounted | default([]) | length > 0
