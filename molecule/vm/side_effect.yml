---
- name: Reboot the VM with its disks in another order
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Reboot the VM with its disks in another order
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, tests.support.vm, reboot, "{{ molecule_ephemeral_directory }}/vm"]
        chdir: "{{ playbook_dir }}/../.."
      changed_when: true
