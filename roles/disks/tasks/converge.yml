---
- name: Ensure that the data disks are {{ _disks_state }}
  when: disks_devices | length > 0
  brokerlab.kafka.disks:
    state: "{{ _disks_state }}"
    devices: "{{ disks_devices }}"
    count: "{{ disks_count }}"
    wait_seconds: "{{ disks_wait_seconds }}"
    filesystem: "{{ disks_filesystem }}"
    mount_root: "{{ disks_mount_root }}"
    mount_options: "{{ disks_mount_options }}"
    scan_mib: "{{ disks_scan_mib }}"
    overwrite_unknown_data: "{{ disks_overwrite_unknown_data }}"
    own_folders: "{{ disks_own_folders }}"
  become: true
  register: _disks_result

- name: Record the mount points
  ansible.builtin.set_fact:
    _disks_mounts: "{{ _disks_result.mounts | default([]) }}"
