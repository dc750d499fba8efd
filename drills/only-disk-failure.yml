---
name: only-disk-failure
description: >-
  A broker's only disk fails with I/O errors, which ends the broker, and is replaced by an empty one.

workload:
  replication_factor: 3
  producer: {acks: all, enable.idempotence: true}
  topic: {min.insync.replicas: 2}

timeline:
  - wait: 30s
  - fail_disk: broker
    disk: only
  - wait: 25s
  - replace_disk
  - restore
  - wait: 30s

expect:
  lost: 0
  duplicated: 0
  out_of_order: 0
  new_leader: 25s
