---
name: durability
description: >-
  What each setting buys. A broker dies and comes back empty: first with the safe settings, then with one
  changed at a time.

workload:
  replication_factor: 3
  producer: {acks: all, enable.idempotence: true}
  topic: {min.insync.replicas: 2}

timeline:
  - wait: 30s
  - wipe: broker
  - wait: 20s
  - restore
  - wait: 30s

cases:
  - name: safe
    expect: {lost: 0, duplicated: 0}

  - name: fewer acknowledgements
    workload:
      producer: {enable.idempotence: false}
    vary:
      producer.acks: [0, 1]
    expect: {lost: any}

  # A batch that was written but not acknowledged is sent again, and nothing tells the two apart.
  - name: no idempotence
    vary:
      producer.enable.idempotence: [false]

  - name: no second copy
    workload:
      topic: {min.insync.replicas: 1}
    vary:
      replication_factor: [1]
    expect: {lost: any}

  # Nothing more is acknowledged until the broker is back.
  - name: no replica to spare
    vary:
      topic.min.insync.replicas: [3]
