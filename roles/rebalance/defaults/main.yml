---
rebalance_window: 5min
rebalance_tolerance: 5%
rebalance_quiet_load: 1MB/s
rebalance_min_free: 15%
rebalance_budget: ""
rebalance_exclude: []
rebalance_apply: ""
rebalance_cancel: false
rebalance_abort_directory_moves: false
rebalance_throttle: 20MB/s
rebalance_moves_per_broker: 3
rebalance_stall: 15min
rebalance_add_partitions: []
rebalance_shorten_retention: []
