---
name: recovery
description: >-
  A broker with much history is killed under 3 producers and 9 consumers. With its data kept, it checks the
  segments that were not flushed and fetches what it missed. With its data wiped, it fetches everything.

workload:
  backlog: 20GiB
  partitions: 9
  producers: 3
  consumers: 9
  replication_factor: 3
  producer: {acks: all, enable.idempotence: true}
  topic: {min.insync.replicas: 2}

timeline:
  - wait: 30s
  - kill: broker
  - wait: 20s
  - restore
  - wait: 30s

expect:
  lost: 0
  duplicated: 0

cases:
  - name: data kept

  - name: data kept
    vary:
      broker.num.recovery.threads.per.data.dir: [8]

  - name: data wiped
    timeline:
      - wait: 30s
      - wipe: broker
      - wait: 20s
      - restore
      - wait: 30s
