---
name: broker-stop
description: >-
  One broker is shut down in good order, and hands its partitions over first.

workload:
  replication_factor: 3
  producer: {acks: all, enable.idempotence: true}
  topic: {min.insync.replicas: 2}

timeline:
  - wait: 30s
  - stop: broker
  - wait: 10s
  - restore
  - wait: 30s

expect:
  lost: 0
  duplicated: 0
  out_of_order: 0
  producer_pause: 8s
