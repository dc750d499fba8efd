---
- name: Fetch the logs of Kafka and ZooKeeper
  brokerlab.kafka.cluster_logs:
    most_mib: "{{ cluster_fetched_logs_mib }}"
  become: "{{ _cluster_become }}"
  when: _cluster_is_node
