---
name: scaling
description: How throughput grows with producers, partitions and consumers. Made for 3 brokers and 3 load hosts.

base:
  producers: 3
  partitions: 6
  replication_factor: 1
  record_size: 100
  warmup: 10s
  duration: 30s
  repeats: 3
  producer: {acks: 1, batch.size: 256KiB, linger.ms: 5, enable.idempotence: false}

sweeps:
  - name: producers
    vary:
      producers: 1..3
  - name: record-size
    vary:
      record_size: [10, 20, 40, 60, 80, 100, 150, 200, 400, 800, 1000, 2000, 5000, 10000]
  - name: partitions
    vary:
      partitions: 1..9
  - name: replicas
    vary:
      replication_factor: 1..3
  - name: consumers
    fixed: {mode: consume, backlog: 10GiB}
    vary:
      consumers: 1..3
  - name: one-producer-one-consumer
    fixed: {mode: end_to_end, producers: 1, consumers: 1}
