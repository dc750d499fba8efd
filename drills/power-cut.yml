---
name: power-cut
description: >-
  The power fails: the data disks lose all that was not flushed, and the nodes die. A kill never shows this,
  since the page cache outlives a process. Replicas cover one machine. Only flushing covers all of them at
  once.

workload:
  replication_factor: 3
  producer: {acks: all, enable.idempotence: true}
  topic: {min.insync.replicas: 2}

timeline:
  - wait: 30s
  - power_cut: all
  - wait: 5s
  - restore
  - wait: 30s

cases:
  - name: one broker
    timeline:
      - wait: 30s
      - power_cut: broker
      - wait: 20s
      - restore
      - wait: 30s
    expect: {lost: 0, duplicated: 0}

  - name: all brokers
    expect: {lost: any}

  - name: all brokers, flushing every write
    workload:
      topic: {flush.messages: 1}
    expect: {lost: 0}
