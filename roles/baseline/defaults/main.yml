---
baseline_tools: [dd, hdparm, fio, iperf3, round_trip]
baseline_install: true
baseline_size: 20GB
baseline_local_size: 512MiB
baseline_dd_time: 60s
baseline_test_time: 10s
baseline_port: 5201
