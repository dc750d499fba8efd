---
# Your choices for all inventories: each links to this file as group_vars/all/00-shared.yml.
# A value here beats one for `all` in an inventory's hosts.yml, and yields to the inventory's own
# group_vars. The lines below are examples. Every variable and its default is in docs/variables.md.

# What to measure: a shipped suite or a path, and how far to shrink it.
# lab_suite: producer
# lab_scale: 0.1

# How the hosts are tuned: a shipped profile or a path.
# lab_profile: throughput

# Where results go, and whether the cluster stays up afterwards.
# lab_results_dir: ~/kafka-results
# lab_keep: true

# Kafka 3.9 on ZooKeeper in place of the latest release on KRaft.
# kafka_version: 3.9.2
# kafka_metadata_mode: zookeeper

# TLS with client certificates, from a CA that the lab makes.
# tls_enabled: true

# Broker settings above the profile's.
# kafka_settings:
#   num.replica.fetchers: 4
