---
common: &common
  lab_profile: throughput
  tls_enabled: true
  # Containers cannot set most sysctls. The scenario vm covers those.
  tuning_accept_read_only: true
  cluster_overrides: {jvm: {heap: 384MiB}}
  # Nothing is measured here, and the simple compiler starts a broker sooner.
  kafka_jvm_flags: ["-XX:TieredStopAtLevel=1"]
guests:
  - name: broker1
    groups: [kafka_broker, kafka_controller]
    disks: 2
    variables: {<<: *common, kafka_rack: a, kafka_public_address: broker1}
  - name: broker2
    groups: [kafka_broker, kafka_controller]
    disks: 2
    variables: {<<: *common, kafka_rack: b, kafka_public_address: broker2}
  - name: broker3
    groups: [kafka_broker, kafka_controller]
    disks: 2
    variables: {<<: *common, kafka_rack: c, kafka_public_address: broker3}
  - name: load1
    groups: [load]
    variables: {<<: *common, kafka_outside: true}
