---
prometheus_enabled: false
prometheus_host: "{{ (groups.load | default([]) + groups.kafka_broker) | first }}"
prometheus_address: 127.0.0.1
prometheus_port: 9090
prometheus_interval: 5s
prometheus_retention_size: 2GB
prometheus_program: prometheus
