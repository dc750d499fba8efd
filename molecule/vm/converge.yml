---
- name: Apply the profile throughput
  hosts: vm
  gather_facts: false
  vars:
    disks_devices:
      - /dev/disk/by-id/virtio-data1
      - /dev/disk/by-id/nvme-QEMU_NVMe_Ctrl_data*
      - /dev/disk/by-id/dm-name-kafka-data
  tasks:
    - name: Resolve the profile
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", "{{ playbook_dir }}/throughput.py"]
      delegate_to: localhost
      register: profile
      changed_when: false

    - name: Format and mount the disks
      ansible.builtin.import_role:
        name: brokerlab.kafka.disks

    - name: Tune
      ansible.builtin.import_role:
        name: brokerlab.kafka.tuning
      vars:
        tuning_kernel: "{{ (profile.stdout | from_json).kernel }}"
        tuning_disk: "{{ (profile.stdout | from_json).disk }}"
        tuning_paths: "{{ _disks_mounts }}"

    - name: Keep what was asked and what was reported, for the tests
      ansible.builtin.copy:
        content: "{{ {'asked': profile.stdout | from_json, 'reported': _tuning} | to_json }}"
        dest: "{{ molecule_ephemeral_directory }}/vm/tuning.json"
        mode: "0644"
      delegate_to: localhost
