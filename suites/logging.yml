---
name: logging
description: Is logging to Kafka faster than logging to a file? One process, each thread writing 1,000 messages.

base:
  threads: 1000
  records: 1M
  warmup: 2s
  repeats: 5
  client_jvm:
    flags: -Xmx4G -Xms4G -Xmn3G -Xss256k

sweeps:
  - name: file
    vary:
      driver: [log4j, log4j2-sync, log4j2-async]
      record_size: &sizes
        - 100
        - 1KB
        - 4KB
        - 10KB
        - 20KB
        - 40KB
        - {value: 100KB, with: {threads: 200, records: 200k}}
        - {value: 200KB, with: {threads: 50, records: 50k}}
        - {value: 400KB, with: {threads: 8, records: 8k, client_jvm.flags: -Xmx4G -Xms4G -Xmn3G -Xss512k}}
  - name: kafka-6-partitions-1-replica
    fixed: &kafka
      partitions: 6
      replication_factor: 1
      producer: {batch.size: 256KiB, linger.ms: 5, enable.idempotence: false}
      topic: {segment.bytes: 500MB, retention.bytes: 5GB, retention.ms: 10min}
    vary:
      producer.acks: [0, 1]
      record_size: *sizes
  - name: kafka-1-partition-1-replica
    fixed: {<<: *kafka, partitions: 1}
    vary:
      producer.acks: [0, 1]
      record_size: *sizes
  - name: kafka-6-partitions-3-replicas
    fixed: {<<: *kafka, replication_factor: 3}
    vary:
      producer.acks: [0, 1, all]
      record_size: *sizes
