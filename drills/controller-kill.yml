---
name: controller-kill
description: >-
  The active controller is killed, with the broker in the same process if there is one.

workload:
  replication_factor: 3
  producer: {acks: all, enable.idempotence: true}
  topic: {min.insync.replicas: 2}

timeline:
  - wait: 30s
  - kill: controller
  - wait: 30s
  - restore
  - wait: 30s

expect:
  lost: 0
  duplicated: 0
  out_of_order: 0
  new_controller: 30s
  producer_pause: 40s
