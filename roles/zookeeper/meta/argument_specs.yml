---
argument_specs:
  main:
    short_description: Configures and starts a ZooKeeper ensemble
    description: >-
      It installs Java and ZooKeeper on the group `zookeeper`, and restarts the changed nodes one at a time. See
      [hosts](../../docs/hosts.md#the-roles-in-your-own-playbook).
    examples: |
      # The inventory sets kafka_metadata_mode: zookeeper and kafka_version: 3.9.2 for all hosts.
      - hosts: zookeeper
        roles:
          - brokerlab.kafka.zookeeper
    options:
      zookeeper_chroot:
        type: str
        description: The path under which Kafka keeps its data in ZooKeeper. Empty means the root.
      zookeeper_heap_mib:
        type: int
        description: ZooKeeper's heap, in MiB.
      zookeeper_client_port:
        type: int
        description: The port for brokers.
      zookeeper_peer_port:
        type: int
        description: The port on which followers reach the leader.
      zookeeper_election_port:
        type: int
        description: The port for elections.
