---
production_kafka_unit: kafka
production_controller_unit: "{{ production_kafka_unit }}"
production_zookeeper_unit: zookeeper
production_admin_host: ""
production_bootstrap: ""
production_client_properties: ""
production_admin_heap_mb: 512
production_admin_timeout_seconds: 20
production_wait_seconds: 120
production_stop_seconds: 1800
production_return_seconds: 1800
production_accept_unavailable: []
production_accept_quorum_loss: false
