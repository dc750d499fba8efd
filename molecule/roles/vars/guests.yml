---
common: &common
  kafka_version: 3.9.2
  kafka_metadata_mode: zookeeper
  zookeeper_heap_mib: 128
  tls_enabled: true
  # Nothing is measured here, and the simple compiler starts a broker sooner.
  kafka_jvm_flags: ["-XX:TieredStopAtLevel=1"]
guests:
  - name: broker1
    groups: [kafka_broker]
    disks: 1
    variables: *common
  - name: zk1
    groups: [zookeeper]
    variables: *common
