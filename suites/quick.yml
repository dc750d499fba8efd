---
name: quick
description: A first look at batch size, acks and codec, and at latency from end to end.

base:
  record_size: 1KiB
  warmup: 1s
  duration: 3s
  repeats: 3
  producer:
    acks: 1
    batch.size: 256KiB
    linger.ms: 5
    compression.type: none
    enable.idempotence: false

sweeps:
  - name: batch-size
    vary:
      producer.batch.size: [16KiB, 64KiB, 256KiB]
  - name: acks
    vary:
      producer.acks: [1, all]
  - name: codec
    vary:
      producer.compression.type: [none, lz4, zstd]
  - name: end-to-end
    fixed:
      mode: end_to_end
      rate: 5000
      producer.acks: all
