---
- name: Boot the VM
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Boot the VM
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, tests.support.vm, up, "{{ molecule_ephemeral_directory }}/vm"]
        chdir: "{{ playbook_dir }}/../.."
      changed_when: true
