---
name: ramp
description: Will this cluster carry a planned load? It stops at the first step that breaks the bound or lags.

base:
  # Copy this file, and put your planned load and your latency bound here.
  rate: 100k
  slo: {p99: 250ms}
  record_size: 1KiB
  mode: end_to_end
  partitions: 12
  producers: 3
  consumers: 3
  warmup: 30s
  duration: 5min
  repeats: 2
  producer: {acks: all, batch.size: 256KiB, linger.ms: 5, enable.idempotence: true}

sweeps:
  - name: ramp
    ramp: [10%, 30%, 50%, 70%, 85%, 100%]
