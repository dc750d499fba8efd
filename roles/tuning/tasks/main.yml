---
- name: Apply or read the kernel and disk settings
  brokerlab.kafka.tuning:
    profile: "{{ tuning_profile }}"
    kernel: "{{ tuning_kernel }}"
    disk: "{{ tuning_disk }}"
    paths: "{{ tuning_paths or _disks_mounts | default([]) }}"
    apply: "{{ tuning_apply }}"
    accept_read_only: "{{ tuning_accept_read_only }}"
  become: "{{ tuning_apply }}"
  register: _tuning_result
  tags: tuning

- name: Record the settings in force # noqa: var-naming[no-role-prefix]
  ansible.builtin.set_fact:
    _tuning: "{{ _tuning_result.tuning }}"
  tags: tuning
