---
- name: Plan the baselines
  brokerlab.kafka.baseline_plan:
  run_once: true # noqa: run-once[task]
  register: _baseline_plan

# One at a time, since the distribution may lack any of them. The figures then say which is missing.
- name: Install the tools
  ansible.builtin.package:
    name: "{{ item }}"
  loop: "{{ _baseline_plan.packages[inventory_hostname] }}"
  when: baseline_install | bool
  become: true
  failed_when: false

- name: Measure the disks
  brokerlab.kafka.baseline_disks:
    directories: "{{ _baseline_plan.directories[inventory_hostname] }}"
    tools: "{{ _baseline_plan.settings.tools }}"
    size: "{{ _baseline_plan.settings.size }}"
    dd_seconds: "{{ _baseline_plan.settings.dd_seconds }}"
    test_seconds: "{{ _baseline_plan.settings.test_seconds }}"
  when: inventory_hostname in _baseline_plan.directories
  become: "{{ _lab.kind != 'local' }}"
  throttle: "{{ _baseline_plan.at_once }}"
  register: _baseline_disks

- name: Find the way in to each host
  brokerlab.kafka.load_agent:
    client: {}
    install: false
  when: _baseline_plan.network

- name: Measure the links, and record the baselines
  brokerlab.kafka.baseline_record:
    plan: "{{ _baseline_plan }}"
    run_dir: "{{ _lab.run_dir }}"
    state_dir: "{{ _lab.state_dir }}"
  run_once: true # noqa: run-once[task]
