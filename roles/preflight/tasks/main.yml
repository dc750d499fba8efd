---
# Every other task works from the plan, so no tag leaves these out. They change nothing on a host.
- name: Inspect the hosts and plan the cluster
  any_errors_fatal: true
  tags: [always]
  block:
    # A new quorum forms only once most of its nodes have started.
    - name: Refuse a play that runs in batches
      ansible.builtin.fail:
        msg: Remove `serial` from the play. The role itself restarts running nodes one at a time.
      run_once: true # noqa: run-once[task]
      when: ansible_play_batch | length < ansible_play_hosts | length

    - name: Inspect the hosts of the play
      ansible.builtin.import_tasks: inspect.yml

    - name: Inspect the cluster's hosts outside the play
      brokerlab.kafka.cluster_inspect:
        lab: "{{ _lab.name }}"
        host: "{{ _lab_delegate }}"
        groups: "{{ _preflight_theirs.group_names }}"
        ssh_address: "{{ _preflight_theirs.ansible_host | default(_lab_delegate) }}"
        local_root: "{{ _lab_local_root }}"
        variables: "{{ dict(_preflight_their_names | zip(_preflight_their_names | map('extract', _preflight_theirs))) }}"
        play_variables: "{{ _preflight_variables }}"
      vars:
        _preflight_theirs: "{{ hostvars[_lab_delegate] }}"
        _preflight_their_names: "{{ _preflight_inputs | select('in', _preflight_theirs) }}"
      become: "{{ _cluster_become }}"
      delegate_to: "{{ _lab_delegate }}"
      delegate_facts: true
      run_once: true # noqa: run-once[task]
      loop: "{{ [] if ansible_limit is defined else _lab_hosts | reject('in', ansible_play_hosts_all) }}"
      loop_control:
        loop_var: _lab_delegate

    - name: Check and plan the cluster, and download Kafka
      brokerlab.kafka.cluster_plan:
        lab: "{{ _lab }}"
        inspections: "{{ _lab_inspections }}"
        overrides: "{{ lookup('ansible.builtin.vars', 'cluster_overrides', default={}) }}"
        installed: "{{ _preflight_installed | default(false) }}"
      run_once: true # noqa: run-once[task]

    - name: Check the data disks
      ansible.builtin.include_role:
        name: brokerlab.kafka.disks
        tasks_from: check
      when:
        - _cluster_become and _cluster_mine.services | length > 0
        - lookup('ansible.builtin.vars', 'disks_devices', default=[]) | length > 0

- name: Show the planned nodes
  ansible.builtin.debug:
    var: _cluster_plan.topology
  run_once: true # noqa: run-once[task]
  when: "'preflight' in ansible_run_tags"
  tags: [preflight]
