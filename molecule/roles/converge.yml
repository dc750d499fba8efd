---
- name: Run ZooKeeper
  hosts: zookeeper
  gather_facts: false
  roles:
    - brokerlab.kafka.zookeeper

- name: Run Kafka
  hosts: kafka_broker
  gather_facts: false
  vars:
    kafka_service_overrides:
      LimitNOFILE: 12345
      Environment: [TEAM=streams, SITE=a]
  roles:
    - brokerlab.kafka.java
    - brokerlab.kafka.tls
    - brokerlab.kafka.disks
    - role: brokerlab.kafka.tuning
      tuning_profile: throughput
      # Containers cannot set most sysctls. The scenario vm covers those.
      tuning_accept_read_only: true
    - brokerlab.kafka.kafka
