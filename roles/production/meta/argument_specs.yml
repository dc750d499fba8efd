---
argument_specs:
  main:
    short_description: Record a live cluster's SSH connection settings and systemd units
    description: >-
      The playbooks `capture`, `rollout`, `rollback` and `rebalance` run it first. It changes nothing.
    options:
      production_kafka_unit:
        type: str
        description: The systemd unit that runs the broker. It may differ from host to host.
      production_controller_unit:
        type: str
        description: The unit that runs a KRaft controller. If it is the broker's, they are one node.
      production_zookeeper_unit:
        type: str
        description: The unit that runs ZooKeeper.
      production_admin_host:
        type: str
        description: >-
          Where the admin client runs: a broker, or localhost. If empty, the first broker with Java 17 or
          later, or else localhost.
      production_bootstrap:
        type: str
        description: The brokers' addresses for the admin client. If empty, their inter-broker listeners.
      production_client_properties:
        type: str
        description: >-
          A client's properties file with TLS and SASL settings, on the admin client's host. If empty, it logs
          in as that broker does to its peers.
      production_admin_heap_mb:
        type: int
        description: The admin client's Java heap, in MB. It usually runs on a broker's host.
      production_admin_timeout_seconds:
        type: float
        description: How long one health check of the whole cluster, or one other admin call, may take.
      production_wait_seconds:
        type: float
        description: How long to wait for the cluster to be safe for the next step, before stopping.
      production_stop_seconds:
        type: int
        description: How long a node may take to shut down, in place of its unit's TimeoutStopSec.
      production_return_seconds:
        type: float
        description: How long a node may take to start, catch up and lead again. Log recovery does not count.
      production_accept_unavailable:
        type: list
        elements: str
        description: Topics with too few replicas to spare one, which may refuse writes during a restart. `*` is a wildcard.
      production_accept_quorum_loss:
        type: bool
        description: Restart the voters of a quorum of one or two, which has no majority meanwhile.
