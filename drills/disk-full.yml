---
name: disk-full
description: >-
  A broker's disk fills up. Space is then freed, and the broker is restarted.

workload:
  partitions: 12
  replication_factor: 3
  producer: {acks: all, enable.idempotence: true}
  topic: {min.insync.replicas: 2}

timeline:
  - wait: 30s
  - fill_disk: broker
  - wait: 30s
  - restore
  - wait: 30s

expect:
  lost: 0
  duplicated: 0
  out_of_order: 0
