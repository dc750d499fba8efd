---
- name: Fetch the logs of Kafka and ZooKeeper
  brokerlab.kafka.cluster_logs:
    lab: "{{ _lab.name }}"
    config_dir: "{{ _cluster_config_dir }}"
    dest: "{{ _lab.run_dir or _lab.state_dir }}/logs/{{ inventory_hostname }}"
    most_mib: "{{ cluster_fetched_logs_mib }}"
  become: "{{ _cluster_become }}"
  when: _lab_is_node
