---
name: single-node
description: What one partition on one broker takes, with and without acknowledgements and compression.

base:
  partitions: 1
  replication_factor: 1
  record_size: 687
  warmup: 10s
  duration: 30s
  repeats: 5
  producer: {batch.size: 256KiB, linger.ms: 5, enable.idempotence: false}

sweeps:
  - name: acks-and-codec
    vary:
      producer.acks: [0, 1]
      producer.compression.type: [none, lz4]
