---
name: zookeeper-kill
description: >-
  The leader of the ZooKeeper ensemble is killed. Clients should hardly notice.

workload:
  replication_factor: 3
  producer: {acks: all, enable.idempotence: true}
  topic: {min.insync.replicas: 2}

timeline:
  - wait: 30s
  - kill: zookeeper_leader
  - wait: 20s
  - restore
  - wait: 30s

expect:
  lost: 0
  duplicated: 0
  out_of_order: 0
  new_controller: 20s
  producer_pause: 10s
