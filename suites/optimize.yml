---
name: optimize
description: Which settings carry the most records from end to end, with a p99 within 100 ms?

base:
  # Copy this file, and put your own load, bound and client settings here. The search starts from them.
  payload: json
  record_size: 1KiB
  partitions: 12
  producers: 2
  consumers: 2
  warmup: 3s
  duration: 10s
  slo: {p99: 100ms}

optimize:
  goal: throughput
  budget: 40
  # With no `space`, the lab picks the settings to try. `brokerlab plan optimize` lists them.
