---
- name: Check the machines and estimate the cost
  brokerlab.kafka.cloud_prepare:
    lab: "{{ _lab }}"
    with_suite: "{{ _lab_suite is defined }}"
  register: _cloud_prepared

- name: Check the credentials and plan
  community.general.terraform:
    project_path: "{{ _cloud_prepared.root }}"
    binary_path: "{{ _cloud_prepared.program }}"
    state: planned
    plan_file: plan.tfplan
    force_init: true
    lock: "{{ not ansible_check_mode }}"
  check_mode: false
  diff: false
  register: _cloud_planned
  changed_when: false
  failed_when: false # The next task says why, without Terraform's noise.
  vars:
    ansible_become: false
    ansible_python_interpreter: "{{ ansible_playbook_python }}"

- name: Review the plan
  brokerlab.kafka.cloud_review:
    lab: "{{ _lab }}"
    prepared: "{{ _cloud_prepared }}"
    result: "{{ _cloud_planned }}"
