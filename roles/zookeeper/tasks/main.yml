---
- name: Configure and start ZooKeeper where it is not running
  brokerlab.kafka.cluster_node:
    service: zookeeper
  become: "{{ _cluster_become }}"
  register: _zookeeper_node
