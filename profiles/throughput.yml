---
name: throughput
description: A starting point for sustained writes. Measure it against stock with the host suite.

kernel:
  # Start writing back early, and block writers late.
  vm.dirty_background_ratio: 5
  vm.dirty_ratio: 35
  vm.dirty_writeback_centisecs: 500
  vm.dirty_expire_centisecs: 2000
  vm.swappiness: 1
  # Every log segment maps two index files.
  vm.max_map_count: 262144
  nofile: 100000
  net.core.rmem_max: 16MiB
  net.core.wmem_max: 16MiB
  net.ipv4.tcp_rmem: 4KiB 128KiB 16MiB
  net.ipv4.tcp_wmem: 4KiB 128KiB 16MiB

disk:
  read_ahead_kb: 8192
  # Lowered to the most that the device takes, and the run says so.
  nr_requests: 4096
  mount_options: noatime

jvm:
  # The rest of the memory is left to the page cache.
  heap: 10GiB if memory >= 120GiB else max(512MiB, min(6GiB, memory / 4))
  UseG1GC: true
  MetaspaceSize: 96m
  MaxGCPauseMillis: 20
  InitiatingHeapOccupancyPercent: 35
  G1HeapRegionSize: 16m
  MinMetaspaceFreeRatio: 50
  MaxMetaspaceFreeRatio: 80
  gc_log: true

broker:
  num.network.threads: cores + 1
  num.io.threads: 2 * cores
  num.recovery.threads.per.data.dir: 2
  replica.fetch.wait.max.ms: 1000
  replica.fetch.max.bytes: 4MiB
  # Left out under KRaft.
  zookeeper.session.timeout.ms: 20000

# `zookeeper: {forceSync: false}` skips the sync of each transaction. It is not set here, because a power cut
# could then lose metadata that ZooKeeper had acknowledged.
