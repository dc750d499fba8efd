---
- name: Install the agent and find the way in to each host
  brokerlab.kafka.load_agent:
    client: "{{ _cluster_client | default({}) }}"
    install: "{{ 'load' in group_names }}"

- name: Install librdkafka
  when:
    - "'load' in group_names"
    - _lab.kind not in ['local', 'external']
    - "'librdkafka' in hostvars['localhost']['_lab_suite'].drivers | default([])"
  block:
    - name: Find the OS family
      ansible.builtin.setup:
        gather_subset: ["!all", "!min", distribution, pkg_mgr]

    - name: Install librdkafka's packages
      ansible.builtin.package:
        name: "{{ load_librdkafka_packages[ansible_facts.os_family] }}"
      become: true

- name: Save how to reach the lab
  brokerlab.kafka.load_access:
    lab: "{{ _lab }}"
  run_once: true # noqa: run-once[task]
