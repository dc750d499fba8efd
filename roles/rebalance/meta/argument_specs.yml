---
argument_specs:
  main:
    short_description: Find a live cluster's hot disks and plan how to level them, or apply such a plan
    description: >-
      The playbook `rebalance` runs it. It changes nothing without `rebalance_apply` or `rebalance_cancel`. See
      [rebalance](../../docs/rebalance.md).
    options:
      rebalance_window:
        type: raw
        description: How long to observe, before planning and again after applying.
      rebalance_tolerance:
        type: raw
        description: How far above the lower bound a mount's load may be, and count as level.
      rebalance_quiet_load:
        type: raw
        description: A mount with less load than this is never hot, however idle the others are.
      rebalance_min_free:
        type: raw
        description: The share of a mount that must still be free after all the replicas that move to it. A copy is stopped at half of it.
      rebalance_budget:
        type: raw
        description: The most that a plan may copy, such as 500GB. If empty, there is no limit.
      rebalance_exclude:
        type: list
        elements: str
        description: Topics to leave alone. `*` is a wildcard.
      rebalance_apply:
        type: str
        description: The plan.yml to apply or resume. If empty, nothing is changed.
      rebalance_cancel:
        type: bool
        description: Cancel the running moves of an unfinished rebalance, and restore the throttles.
      rebalance_abort_directory_moves:
        type: bool
        description: >-
          On a cancel or a stop, cancel directory moves even where Kafka is older than 4.2, instead of letting them
          finish. Those brokers must then be restarted.
      rebalance_throttle:
        type: raw
        description: How fast each broker may copy, on top of the live traffic of the partitions that are moving.
      rebalance_moves_per_broker:
        type: int
        description: The most partitions that one broker sends or takes in a batch.
      rebalance_stall:
        type: raw
        description: How long a batch may make no progress before it is cancelled.
      rebalance_add_partitions:
        type: list
        elements: str
        description: Topics that get the partitions that the plan proposes. Their keys move, for good.
      rebalance_shorten_retention:
        type: list
        elements: str
        description: Topics that get the retention that the plan proposes. Their older data is deleted, for good.
