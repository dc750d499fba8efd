---
- name: Boot the containers
  hosts: localhost
  gather_facts: false
  vars:
    scenario: "{{ lookup('ansible.builtin.env', 'MOLECULE_SCENARIO_NAME') }}"
    guests: "{{ (lookup('ansible.builtin.file', '../' ~ scenario ~ '/vars/guests.yml') | from_yaml).guests }}"
    boot: ["{{ ansible_playbook_python }}", -m, tests.support.containers, up, "molecule-{{ scenario }}"]
  tasks:
    - name: Boot the containers
      ansible.builtin.command:
        argv: "{{ boot + guests | map('to_json') }}"
        expand_argument_vars: false
        chdir: "{{ playbook_dir }}/../.."
      changed_when: true
