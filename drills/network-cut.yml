---
name: network-cut
description: >-
  One broker is cut off from clients and from the other nodes, and runs on alone. Packets are dropped without
  a word.

workload:
  replication_factor: 3
  producer: {acks: all, enable.idempotence: true}
  topic: {min.insync.replicas: 2}

timeline:
  - wait: 30s
  - cut_off: broker
  - wait: 45s
  - restore
  - wait: 30s

expect:
  lost: 0
  duplicated: 0
  out_of_order: 0
  new_leader: 25s
  producer_pause: 45s
