---
name: cluster-outage
description: >-
  Every node is killed, and restarted. Producers ride out an outage that is shorter than their delivery
  timeout. In a longer one they are given errors, and cannot tell whether those records were written.

workload:
  replication_factor: 3
  producer: {acks: all, enable.idempotence: true}
  topic: {min.insync.replicas: 2}

expect:
  lost: 0
  duplicated: 0

cases:
  - name: shorter than the delivery timeout
    workload:
      # Once the buffer is full, `send` waits for max.block.ms and then refuses the record.
      producer: {delivery.timeout.ms: 180000, max.block.ms: 180000}
    timeline:
      - wait: 30s
      - kill: all
      - wait: 5s
      - restore
      - wait: 30s
    expect: {refused: 0, unknown: 0}

  - name: longer than the delivery timeout
    workload:
      producer: {delivery.timeout.ms: 15000, request.timeout.ms: 10000}
    timeline:
      - wait: 30s
      - kill: all
      - wait: 20s
      - restore
      - wait: 30s
