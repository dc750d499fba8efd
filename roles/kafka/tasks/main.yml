---
- name: Configure and start Kafka where it is not running
  brokerlab.kafka.cluster_node:
    service: kafka
  become: "{{ _cluster_become }}"
  register: _kafka_node
