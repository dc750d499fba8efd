---
- name: Wait until the nodes are serving
  brokerlab.kafka.cluster_wait:
    config_dir: "{{ _cluster_inspection.layout.config }}"
    services: "{{ _cluster_configured }}"
  become: "{{ _cluster_become }}"
  when: _cluster_configured | length > 0
  register: _cluster_serving
  tags: [always]

- name: Restart the nodes whose configuration changed
  # Selecting one of those tags needs these tasks, and skipping one must not skip them.
  tags: [restart, "{{ ansible_run_tags | intersect(['configure', 'kafka', 'prometheus', 'zookeeper']) }}"]
  block:
    - name: List the nodes that must restart
      brokerlab.kafka.cluster_roll_order:
        config_dir: "{{ _cluster_first_broker.layout.config }}"
        health_timeout: "{{ _cluster_first_broker.variables.kafka_health_timeout }}"
        # After a rescue, ansible_play_hosts lacks hosts that are still in the play.
        pending: >-
          {{ dict(ansible_play_hosts_all | zip(ansible_play_hosts_all | map('extract', hostvars, '_cluster_serving')
             | map(attribute='pending', default=[]))) }}
        min_insync_replicas: "{{ _cluster_plan.hosts[groups.kafka_broker[0]].broker['min.insync.replicas'] }}"
        previous_min_insync_replicas: >-
          {{ _cluster_first_broker.asked.broker['min.insync.replicas'] | default(omit) }}
      become: "{{ not _cluster_first_broker.local }}"
      delegate_to: "{{ groups.kafka_broker[0] }}"
      run_once: true # noqa: run-once[task]
      register: _cluster_roll

    - name: Restart one node at a time, with the cluster healthy before and after
      brokerlab.kafka.cluster_restart:
        host: "{{ _cluster_turn.host }}"
        service: "{{ _cluster_turn.service }}"
        config_dir: "{{ _cluster_plan.topology.sites[_cluster_turn.host].layout.config }}"
        health_timeout: "{{ hostvars[_cluster_turn.host]._cluster_inspection.variables.kafka_health_timeout }}"
      become: "{{ _cluster_plan.topology.sites[_cluster_turn.host].systemd }}"
      delegate_to: "{{ _cluster_turn.host }}"
      run_once: true # noqa: run-once[task]
      register: _cluster_restart
      loop: "{{ _cluster_roll.nodes }}"
      loop_control:
        loop_var: _cluster_turn
        label: "{{ _cluster_turn.service }} on {{ _cluster_turn.host }}"
        break_when: _cluster_restart is failed or _cluster_restart is unreachable
