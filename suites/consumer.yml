---
name: consumer
description: How fast a filled topic is read, from the page cache and from cold disk.

base:
  mode: consume
  partitions: 12
  record_size: 687
  backlog: 10GiB
  warmup: 5s
  duration: 30s
  repeats: 3
  producer: {acks: 1, batch.size: 256KiB, linger.ms: 5, enable.idempotence: false}

sweeps:
  - name: consumers
    vary:
      cache: &both [warm, cold]
      consumers: [1, 4, 7, 10]
  - name: fetch-size
    # A fetch always brings at least one whole batch, so larger batches would hide the small sizes.
    fixed: {backlog: 2GiB, producer.batch.size: 1000}
    vary:
      cache: *both
      consumer.max.partition.fetch.bytes: [1000, 2000, 5000, 10000, 15000, 20000, 1MiB, 4MiB]
  - name: partitions
    fixed: {consumers: 5}
    vary:
      cache: *both
      partitions: [3, 5, 7, 9]
  - name: replicas
    vary:
      cache: *both
      replication_factor: 2..5
  - name: parallel-fetchers
    # Kafka's consumer no longer has fetch threads. Each fetcher is a consumer with partitions of its own.
    fixed: {assignment: assigned}
    vary:
      cache: *both
      consumers: [1, 3, 5, 7, 10]
