---
benchmark_disk_reserve: 2GiB
benchmark_settle_seconds: 60
benchmark_warmup_limit: 5min
