---
name: host
description: What the JVM, the kernel and the disks' settings do, and the throughput profile against stock.

base:
  partitions: 12
  producers: 3
  record_size: 1KiB
  warmup: 10s
  duration: 60s
  repeats: 4
  producer: {acks: 1, batch.size: 256KiB, linger.ms: 5, enable.idempotence: false}

sweeps:
  - name: heap-against-page-cache
    # The backlog fits in the page cache beside the small heap, and not beside the large one.
    fixed:
      mode: consume
      consumers: 3
      replication_factor: 1
      backlog: 0.6 * memory * brokers
      jvm.AlwaysPreTouch: true
    vary:
      jvm.heap: [memory / 8, memory / 4, memory / 2]
  - name: g1-pause-target
    fixed: {mode: end_to_end, consumers: 3, rate: 50k}
    vary:
      jvm.MaxGCPauseMillis: [10, 20, 200]
  - name: read-ahead
    fixed: {mode: consume, consumers: 3, backlog: 20GiB, cache: cold}
    vary:
      disk.read_ahead_kb: [128, 8192]
  - name: queue-depth
    # With no scheduler, the device's own queue is the limit, and may be as short as the lowest value here.
    fixed: {disk.scheduler: mq-deadline}
    vary:
      disk.nr_requests: [64, 256, 2048]
  - name: dirty-ratio
    fixed: {kernel.vm.dirty_background_ratio: 5}
    vary:
      kernel.vm.dirty_ratio: [20, 35, 60]
  - name: dirty-background-ratio
    fixed: {kernel.vm.dirty_ratio: 35}
    vary:
      kernel.vm.dirty_background_ratio: [5, 10, 20]
  - name: profile
    vary:
      profile: [stock, throughput]
  - name: zookeeper-sync
    # Without the sync, a power cut can lose metadata. This is for the lab only.
    vary:
      zookeeper.forceSync: [true, false]
