---
- name: Run the suite
  tags: benchmark
  block:
    - name: Install the agent
      ansible.builtin.include_role:
        name: brokerlab.kafka.load

    - name: Undo what an unfinished run changed
      ansible.builtin.import_tasks: tidy.yml

    - name: Schedule the trials
      brokerlab.kafka.benchmark_schedule:
        lab: "{{ _lab }}"
        cluster: "{{ _cluster }}"
      register: _benchmark_schedule
      run_once: true # noqa: run-once[task]

    - name: Run each stage
      ansible.builtin.include_tasks: stage.yml
      loop: "{{ _benchmark_schedule.stages }}"
      loop_control:
        loop_var: _benchmark_stage
        label: stage {{ _benchmark_stage.index + 1 }}

    - name: Search for the best settings
      ansible.builtin.include_tasks: optimize.yml
      when: _benchmark_schedule.optimizes

    - name: Restore the cluster's own settings
      ansible.builtin.import_tasks: tidy.yml
