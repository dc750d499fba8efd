---
name: broker
description: What the brokers' threads, flushing and replication settings do under a full write load.

base:
  partitions: 12
  producers: 3
  record_size: 1KiB
  warmup: 10s
  duration: 60s
  repeats: 4
  producer: {acks: 1, batch.size: 256KiB, linger.ms: 5, enable.idempotence: false}

sweeps:
  - name: replica-fetchers
    vary:
      broker.num.replica.fetchers: 1..cores + 1
  - name: io-threads
    vary:
      broker.num.io.threads: [cores, 2 * cores, 3 * cores]
  - name: network-threads
    vary:
      broker.num.network.threads: 1..cores + 1
  - name: flush-messages
    vary:
      broker.log.flush.interval.messages: [10000, 20000, 50000, unset]
  - name: flush-time
    vary:
      # The interval does nothing unless the flusher runs, and by default it never does.
      broker.log.flush.interval.ms:
        - {value: 1000, with: &flusher {broker.log.flush.scheduler.interval.ms: 100}}
        - {value: 10000, with: *flusher}
        - {value: 30000, with: *flusher}
        - unset
  - name: min-insync-replicas
    fixed: {producer.acks: all}
    vary:
      topic.min.insync.replicas: 1..3
  - name: replica-fetch-wait
    vary:
      broker.replica.fetch.wait.max.ms: [500, 1000, 2000]
  - name: replica-fetch-size
    vary:
      broker.replica.fetch.max.bytes: [1MiB, 4MiB, 10MiB]
  - name: segment-size
    vary:
      broker.log.segment.bytes: [500MB, 1GiB]
