---
name: repeated-kills
description: >-
  Ten times over, a broker is killed and brought back under one unbroken load. The brokers take turns, so the
  controller is hit too.

workload:
  replication_factor: 3
  producer: {acks: all, enable.idempotence: true}
  topic: {min.insync.replicas: 2}

rounds: 10
timeline:
  - wait: 15s
  - kill: broker
  - wait: 5s
  - restore
  - wait: 15s

expect:
  lost: 0
  duplicated: 0
  out_of_order: 0
  refused: 0
  unknown: 0
  missed: 0
