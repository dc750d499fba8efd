---
# The playbooks, roles, task files and public variables of release d3ea3d5.
playbooks: [baseline, begin, benchmark, deploy, destroy, drill, fetch, finish, full_benchmark, open, provision, rebalance, rollback, rollout, tune]
roles:
  baseline:
    tasks: [main]
    defaults:
      baseline_tools: ["dd", "hdparm", "fio", "iperf3", "round_trip"]
      baseline_install: true
      baseline_size: "20GB"
      baseline_local_size: "512MiB"
      baseline_dd_time: "60s"
      baseline_test_time: "10s"
      baseline_port: 5201
  benchmark:
    tasks: [main, stage, tidy]
    defaults:
      benchmark_disk_reserve: "2GiB"
      benchmark_settle_seconds: 60
  cloud:
    tasks: [admit, apply, destroy, find, join, main, plan, record]
    defaults:
      cloud_provider: ""
      cloud_region: ""
      cloud_account: ""
      cloud_zones: []
      cloud_size: "small"
      cloud_broker_count: null
      cloud_broker_type: ""
      cloud_controller_count: 0
      cloud_controller_type: ""
      cloud_image: ""
      cloud_boot_disk_gb: 64
      cloud_tags: {}
      cloud_disk_count: 1
      cloud_disk_type: ""
      cloud_disk_size_gb: null
      cloud_disk_iops: null
      cloud_disk_throughput: null
      cloud_local_disks: 0
      cloud_load_count: 1
      cloud_load_type: ""
      cloud_load_spot: false
      cloud_load_provider: ""
      cloud_load_region: ""
      cloud_load_account: ""
      cloud_ssh_cidrs: []
      cloud_ssh_via: "public"
      cloud_ssh_user: "ubuntu"
      cloud_network_cidr: "10.77.0.0/16"
      cloud_subnets: []
      cloud_boot_seconds: 600
      cloud_lifetime_hours: 6
      cloud_extend: false
      cloud_prices: {}
      cloud_load_prices: {}
      cloud_spending_limit: null
      cloud_backend: {}
      cloud_terraform: ""
  cluster:
    tasks: [converge, describe, destroy, java, logs, main, read_back, tune]
    defaults:
      cluster_install_dir: "/opt/brokerlab"
      cluster_config_dir: "/etc/brokerlab"
      cluster_data_dir: "/var/lib/brokerlab"
      cluster_log_dir: "/var/log/brokerlab"
      cluster_overrides: {}
      cluster_fetched_logs_mib: 32
      ansible_pipelining: true
  disks:
    tasks: [check, converge, destroy, install, main]
    defaults:
      disks_devices: []
      disks_count: 0
      disks_wait_seconds: 5
      disks_filesystem: "xfs"
      disks_mount_root: "/var/lib/brokerlab-disks"
      disks_mount_options: "defaults"
      disks_scan_mib: 1024
      disks_overwrite_unknown_data: false
      disks_own_folders: ["kafka", "zookeeper"]
  drill:
    tasks: [begin, check, main, plan, stage]
    defaults:
      lab_drill: "broker-kill"
      drill_recovery_timeout: 3600
  external:
    tasks: [destroy, main]
    defaults:
      external_bootstrap: null
      external_security_protocol: "PLAINTEXT"
      external_sasl_mechanism: "PLAIN"
      external_username: ""
      external_password: "{{ lookup('ansible.builtin.env', 'BROKERLAB_PASSWORD') }}"
      external_ca_file: ""
      external_certificate_file: ""
      external_key_file: ""
      external_properties: {}
  java:
    tasks: [main]
    defaults:
      java_home: ""
      java_packages: {"apt-get": ["openjdk-21-jre-headless", "openjdk-17-jre-headless"], "dnf": ["java-21-openjdk-headless", "java-17-openjdk-headless", "java-21-amazon-corretto-headless"]}
      java_lock_timeout: 600
  jmx_exporter:
    tasks: [main]
    defaults:
      jmx_exporter_enabled: false
      jmx_exporter_port: 9404
      jmx_exporter_rules_file: ""
  kafka:
    tasks: [main]
    defaults:
      kafka_version: "4.4.0"
      kafka_metadata_mode: "kraft"
      kafka_tarball: ""
      kafka_tarball_sha512: ""
      kafka_user: "kafka"
      kafka_cluster_id: ""
      kafka_node_id: null
      kafka_rack: ""
      kafka_address: ""
      kafka_public_address: ""
      kafka_outside: false
      kafka_broker_port: 9091
      kafka_client_port: 9092
      kafka_controller_port: 9093
      kafka_outside_port: 9094
      kafka_lab_settings: {"auto.create.topics.enable": false, "unclean.leader.election.enable": false, "group.initial.rebalance.delay.ms": 0, "offsets.topic.num.partitions": 6, "log.initial.task.delay.ms": 1000, "log.retention.check.interval.ms": 1000, "log.segment.delete.delay.ms": 100}
      kafka_settings: {}
      kafka_allowed_keys: []
      kafka_jvm_flags: []
      kafka_start_timeout: 1800
      kafka_stop_timeout: 900
      kafka_health_timeout: 600
  lab:
    tasks: [begin, check, failed, main]
    defaults:
      lab_name: ""
      lab_suite: "quick"
      lab_scale: 1
      lab_profile: "stock"
      lab_results_dir: "results"
      lab_keep: false
      lab_resume: ""
  load:
    tasks: [main]
    defaults:
      load_librdkafka_packages: {"Debian": ["gcc", "libc6-dev", "librdkafka-dev"], "RedHat": ["gcc", "librdkafka-devel"]}
  preflight:
    tasks: [main]
    defaults:
      preflight_max_clock_offset: 30
  production:
    tasks: [main]
    defaults:
      production_kafka_unit: "kafka"
      production_controller_unit: "{{ production_kafka_unit }}"
      production_zookeeper_unit: "zookeeper"
      production_admin_host: ""
      production_bootstrap: ""
      production_client_properties: ""
      production_wait_seconds: 120
      production_stop_seconds: 1800
      production_return_seconds: 1800
      production_accept_unavailable: []
      production_accept_quorum_loss: false
  prometheus:
    tasks: [destroy, install, main, start]
    defaults:
      prometheus_enabled: false
      prometheus_host: "{{ (groups.load | default([]) + groups.kafka_broker) | first }}"
      prometheus_address: "127.0.0.1"
      prometheus_port: 9090
      prometheus_interval: "5s"
      prometheus_retention_size: "2GB"
      prometheus_program: "prometheus"
  rebalance:
    tasks: [main]
    defaults:
      rebalance_window: "5min"
      rebalance_tolerance: "5%"
      rebalance_quiet_load: "1MB/s"
      rebalance_min_free: "15%"
      rebalance_budget: ""
      rebalance_exclude: []
      rebalance_apply: ""
      rebalance_cancel: false
      rebalance_throttle: "20MB/s"
      rebalance_moves_per_broker: 3
      rebalance_stall: "15min"
      rebalance_add_partitions: []
      rebalance_shorten_retention: []
  rollout:
    tasks: [back, main]
    defaults:
      rollout_canary: ""
      rollout_waves: [10, 30, 50, 70, 85, 100]
      rollout_pause: false
      rollout_warmup_seconds: 120
      rollout_soak_seconds: 300
      rollout_tolerance: 1.5
      rollout_latency_floor_ms: 3
      rollout_min_requests: 100
      rollout_accept_unjudged: false
      rollout_accept_read_only: false
      rollout_discard_edits: false
      rollout_id: ""
  tls:
    tasks: [main]
    defaults:
      tls_enabled: false
      tls_ca_file: ""
      tls_ca_key_file: ""
      tls_cert_file: ""
      tls_key_file: ""
      tls_valid_days: 825
  tuning:
    tasks: [main, restore]
    defaults:
      tuning_kernel: {}
      tuning_disk: {}
      tuning_paths: []
      tuning_apply: true
      tuning_accept_read_only: false
  zookeeper:
    tasks: [main]
    defaults:
      zookeeper_chroot: "/kafka"
      zookeeper_heap_mib: 512
      zookeeper_client_port: 2181
      zookeeper_peer_port: 2888
      zookeeper_election_port: 3888
