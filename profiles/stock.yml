---
name: stock
description: Kafka as Apache's start scripts run it, on an untouched kernel.

jvm:
  heap: 1GiB
  UseG1GC: true
  MaxGCPauseMillis: 20
  InitiatingHeapOccupancyPercent: 35
  ExplicitGCInvokesConcurrent: true
  MaxInlineLevel: 15
  gc_log: true
