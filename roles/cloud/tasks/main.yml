---
- name: Plan the machines
  ansible.builtin.import_tasks: plan.yml
  tags: cloud

- name: Create the machines
  ansible.builtin.import_tasks: apply.yml
  when: not ansible_check_mode
  tags: cloud
