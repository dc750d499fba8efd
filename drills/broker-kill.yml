---
name: broker-kill
description: >-
  One broker is killed. Its partitions wait until its session ends: 9 s under KRaft, 18 s under ZooKeeper.

workload:
  replication_factor: 3
  producer: {acks: all, enable.idempotence: true}
  topic: {min.insync.replicas: 2}

timeline:
  - wait: 30s
  - kill: broker
  - wait: 25s
  - restore
  - wait: 30s

expect:
  lost: 0
  duplicated: 0
  out_of_order: 0
  new_leader: 25s
  producer_pause: 30s
