---
name: disk-failure
description: >-
  One of a broker's several disks fails with I/O errors, and is replaced by an empty one. The metadata log is
  on another, so the broker stays up until then.

workload:
  partitions: 12
  replication_factor: 3
  producer: {acks: all, enable.idempotence: true}
  topic: {min.insync.replicas: 2}

timeline:
  - wait: 30s
  - fail_disk: broker
    disk: one_of_several
  - wait: 25s
  - replace_disk
  - restore
  - wait: 30s

expect:
  lost: 0
  duplicated: 0
  out_of_order: 0
  new_leader: 25s
