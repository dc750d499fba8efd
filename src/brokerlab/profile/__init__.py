"""Profiles: the kernel, disk, JVM, broker and ZooKeeper settings of a cluster."""
