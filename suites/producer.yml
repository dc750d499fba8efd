---
name: producer
description: What each producer setting does to throughput and latency, one at a time.

base:
  record_size: 687
  warmup: 10s
  duration: 30s
  repeats: 3
  producer:
    acks: 1
    batch.size: 20000
    linger.ms: 5
    compression.type: none
    enable.idempotence: false

sweeps:
  - name: batch-size
    vary:
      rate: [30k, max]
      producer.batch.size: [10000, 20000, 40000, 60000, 80000]
  - name: linger
    vary:
      producer.linger.ms: [0, 5, 20, 100]
  - name: acks
    fixed: {record_size: 4096}
    vary:
      producer.acks: [0, 1, all]
  - name: record-size
    fixed: {producer.acks: all}
    vary:
      record_size: [454, 687, 4096]
  - name: codec-small-batches
    fixed: {rate: 30k}
    vary:
      producer.compression.type: &codecs [none, gzip, snappy, lz4, zstd]
  - name: codec-large-batches
    fixed: {producer.batch.size: 1000000}
    vary:
      rate: [100k, 200k, 500k, 600k, 700k]
      producer.compression.type: *codecs
  - name: codec-one-partition
    fixed: {partitions: 1, replication_factor: 1, producer.batch.size: 1000000}
    vary:
      producer.compression.type: *codecs
  - name: partitions
    fixed:
      record_size: 10240
      replication_factor: 1
      producer: {batch.size: 80000, compression.type: lz4}
    vary:
      partitions: 1..5
  - name: replicas
    fixed:
      partitions: 1
      producer: {batch.size: 1000000, compression.type: lz4}
    vary:
      replication_factor: 1..3
  - name: offered-rate
    fixed:
      record_size: 10240
      producer: {batch.size: 1000000, compression.type: lz4}
    vary:
      rate: [10k, 30k, 50k, 70k, 100k]
  - name: threads
    vary:
      threads: [1, 2, 4, 8]
