---
- name: Wait until the nodes are serving
  brokerlab.kafka.cluster_wait:
    config_dir: "{{ _cluster_inspection.layout.config }}"
    services: "{{ _cluster_configured }}"
    min_insync_replicas: "{{ _cluster_mine.broker['min.insync.replicas'] | default(omit) }}"
  become: "{{ _cluster_become }}"
  when: _cluster_configured | length > 0
  tags: [always]

- name: Restart the nodes whose configuration changed
  # Selecting one of those tags needs these tasks, and skipping one must not skip them.
  tags: [restart, "{{ ansible_run_tags | intersect(['configure', 'kafka', 'zookeeper']) }}"]
  block:
    - name: List the nodes that must restart
      brokerlab.kafka.cluster_roll_order:
      register: _cluster_roll
      run_once: true # noqa: run-once[task]

    - name: Restart one node at a time, with the cluster healthy before and after
      brokerlab.kafka.cluster_restart:
        config_dir: "{{ _cluster_plan.topology.sites[_cluster_turn.host].layout.config }}"
        service: "{{ _cluster_turn.service }}"
      become: "{{ _cluster_plan.topology.sites[_cluster_turn.host].systemd }}"
      delegate_to: "{{ _cluster_turn.host }}"
      run_once: true # noqa: run-once[task]
      register: _cluster_restart
      loop: "{{ _cluster_roll.nodes }}"
      loop_control:
        loop_var: _cluster_turn
        label: "{{ _cluster_turn.service }} on {{ _cluster_turn.host }}"
        break_when: _cluster_restart is failed or _cluster_restart is unreachable
