---
common: &common
  kafka_version: 3.9.2
  kafka_metadata_mode: zookeeper
  zookeeper_chroot: /labs/one
  zookeeper_heap_mib: 128
  # Paths that a unit file, a properties file or a shell could each get wrong.
  cluster_data_dir: /var/lib/dépôt 100% $HOME
  # Nothing is measured here, and the simple compiler starts a broker sooner.
  kafka_jvm_flags: ["-XX:TieredStopAtLevel=1"]
guests:
  - name: broker1
    groups: [kafka_broker, zookeeper]
    variables: *common
  - name: broker2
    groups: [kafka_broker, zookeeper]
    variables: *common
  - name: zk1
    groups: [zookeeper]
    disks: 1
    variables: *common
