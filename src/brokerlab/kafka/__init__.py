"""Kafka itself: the Java agents, admin calls, one view of a cluster, restart safety and settings."""
