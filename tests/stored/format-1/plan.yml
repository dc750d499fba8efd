# 5 directory moves and 2 broker moves, copying 27.2 MB, would take the hottest mount from 321.3 KB/s to 130.7 KB/s.
# No placement beats 127.3 KB/s.
format: 1
cluster: "acmeEventBusClusterAAA"
observed: "2026-12-25 19:19:13 UTC"

# Each mount's writes and reads from disk. Predicted for the steps alone, before any edit.
mounts:
  - {mount: "1:/data/bus", now: 321.3 KB/s, predicted: 130.6 KB/s}
  - {mount: "1:/data/three", now: 70.4 KB/s, predicted: 130.6 KB/s}
  - {mount: "1:/data/two", now: 120.7 KB/s, predicted: 130.7 KB/s}
  - {mount: "2:/data/bus", now: 251.1 KB/s, predicted: 130.6 KB/s}
  - {mount: "2:/data/three", now: 40.4 KB/s, predicted: 120.7 KB/s}
  - {mount: "2:/data/two", now: 80.5 KB/s, predicted: 120.7 KB/s}
  - {mount: "3:/data/bus", now: 180.9 KB/s, predicted: 130.6 KB/s}
  - {mount: "3:/data/three", now: 30.3 KB/s, predicted: 130.5 KB/s}
  - {mount: "3:/data/two", now: 50.4 KB/s, predicted: 120.9 KB/s}

# Replicas are BROKER:LOG_DIRECTORY, the preferred leader first. Any step can be deleted.
steps:
  # directory move (6 MB, 100.4 KB/s): 1:/data/bus/topics to 1:/data/three/topics
  - topic: "the_hottest_mount_is_lev"
    partition: 1
    from: ["1:/data/bus/topics", "3:/data/bus/topics"]
    to: ["1:/data/three/topics", "3:/data/bus/topics"]
  # directory move (1.2 MB, 20.2 KB/s): 3:/data/three/topics to 3:/data/two/topics; 1:/data/bus/topics to 1:/data/two/topics
  - topic: "the_hottest_mount_is_lev"
    partition: 8
    from: ["3:/data/three/topics", "1:/data/bus/topics"]
    to: ["3:/data/two/topics", "1:/data/two/topics"]
  # directory move (3 MB, 50.2 KB/s): 3:/data/bus/topics to 3:/data/three/topics
  - topic: "the_hottest_mount_is_lev"
    partition: 4
    from: ["3:/data/bus/topics", "1:/data/two/topics"]
    to: ["3:/data/three/topics", "1:/data/two/topics"]
  # directory move (610.8 KB, 10.1 KB/s): 1:/data/two/topics to 1:/data/bus/topics
  - topic: "the_hottest_mount_is_lev"
    partition: 10
    from: ["1:/data/two/topics", "2:/data/three/topics"]
    to: ["1:/data/bus/topics", "2:/data/three/topics"]
  # directory move (610.8 KB, 10.1 KB/s): 3:/data/three/topics to 3:/data/two/topics
  - topic: "the_hottest_mount_is_lev"
    partition: 11
    from: ["3:/data/three/topics", "2:/data/bus/topics"]
    to: ["3:/data/two/topics", "2:/data/bus/topics"]
  # broker move (4.8 MB, 80.3 KB/s): 2:/data/bus/topics to 2:/data/three/topics; 1:/data/bus/topics to 3:/data/three/topics
  - topic: "the_hottest_mount_is_lev"
    partition: 2
    from: ["2:/data/bus/topics", "1:/data/bus/topics"]
    to: ["2:/data/three/topics", "3:/data/three/topics"]
  # broker move (2.4 MB, 40.2 KB/s): 2:/data/bus/topics to 2:/data/two/topics; 1:/data/three/topics to 3:/data/two/topics
  - topic: "the_hottest_mount_is_lev"
    partition: 5
    from: ["2:/data/bus/topics", "1:/data/three/topics"]
    to: ["2:/data/two/topics", "3:/data/two/topics"]

# Keys move to other partitions, for good. Applied only to topics in rebalance_add_partitions.
more_partitions:

# Older data is deleted, for good. Applied only to topics in rebalance_shorten_retention.
shorter_retention:
