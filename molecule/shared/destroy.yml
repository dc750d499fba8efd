---
- name: Remove the containers
  hosts: localhost
  gather_facts: false
  vars:
    scenario: "{{ lookup('ansible.builtin.env', 'MOLECULE_SCENARIO_NAME') }}"
  tasks:
    - name: Remove the containers
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, tests.support.containers, down, "molecule-{{ scenario }}"]
        chdir: "{{ playbook_dir }}/../.."
      changed_when: true
