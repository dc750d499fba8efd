---
name: broker-freeze
description: >-
  One broker is frozen, as by a long collection or a stalled VM. Its connections stay open, so clients wait
  out their request timeout of 30 s.

workload:
  replication_factor: 3
  producer: {acks: all, enable.idempotence: true}
  topic: {min.insync.replicas: 2}

timeline:
  - wait: 30s
  - freeze: broker
  - wait: 45s
  - restore
  - wait: 30s

expect:
  lost: 0
  duplicated: 0
  out_of_order: 0
  new_leader: 25s
  producer_pause: 45s
