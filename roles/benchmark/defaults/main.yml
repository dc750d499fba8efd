---
benchmark_disk_reserve: 2GiB
benchmark_settle_seconds: 60
