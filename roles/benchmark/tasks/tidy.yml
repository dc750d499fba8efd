---
- name: Delete the run's topics and restore live settings
  brokerlab.kafka.benchmark_tidy:
    lab: "{{ _lab }}"
  register: _benchmark_tidy
  run_once: true # noqa: run-once[task]

- name: Read the restored settings back
  ansible.builtin.include_role:
    name: brokerlab.kafka.cluster
    tasks_from: describe
  when: _benchmark_tidy.live

- name: Leave the last stage
  when: _benchmark_tidy.staged
  block:
    - name: Converge the hosts to the lab's profile
      ansible.builtin.include_role:
        name: brokerlab.kafka.cluster
        tasks_from: tune
      vars:
        cluster_overrides: {}

    - name: Note that the hosts are as they were
      brokerlab.kafka.benchmark_tidy:
        lab: "{{ _lab }}"
        converged: true
      run_once: true # noqa: run-once[task]
