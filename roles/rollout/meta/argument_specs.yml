---
argument_specs:
  main:
    short_description: Roll lab_profile out to a live cluster, or show the plan in check mode
    description: >-
      The playbooks `rollout` and `rollback` run it. The safety checks and the restarts are one task, so no tag can
      skip the checks. See the [runbook](../../docs/rollout.md).
    options:
      rollout_canary:
        type: str
        description: The broker to change first. If empty, the busiest that is not the active controller.
      rollout_waves:
        type: list
        elements: float
        description: The percentage of the brokers that has the profile after each wave.
      rollout_pause:
        type: bool
        description: End the playbook after each wave. Running it again approves the next.
      rollout_warmup_seconds:
        type: float
        description: The time after a wave that the gate leaves out, while caches and the JIT compiler warm up.
      rollout_soak_seconds:
        type: float
        description: How long the gate measures, before any change and after each wave.
      rollout_tolerance:
        type: float
        description: The factor by which a figure may rise, beyond its rise on the unchanged brokers.
      rollout_latency_floor_ms:
        type: float
        description: A rise in mean latency that is allowed whatever the tolerance. Other latencies take a multiple.
      rollout_min_requests:
        type: int
        description: The produce requests that a broker must get in a soak to be judged.
      rollout_probe_topic:
        type: str
        description: An existing topic to which the gate may write small records, to time them. If empty, it writes nothing.
      rollout_ignore_groups:
        type: list
        elements: str
        description: Consumer groups that may stop or fall behind, such as batch jobs. In each, * stands for anything.
      rollout_accept_risky:
        type: list
        elements: str
        description: The keys that may change although they can lose data or refuse clients. A rollback reads it too.
      rollout_accept_config_management:
        type: bool
        description: Go on although an agent such as Puppet or Chef is active on a node.
      rollout_accept_unjudged:
        type: bool
        description: Go on where there is too little traffic to judge. The report says so.
      rollout_accept_read_only:
        type: bool
        description: Go on without the kernel and disk settings that a host does not let root change.
  back:
    short_description: Take a rollout back, or show the plan for that in check mode
    options:
      rollout_id:
        type: str
        description: The rollout to roll back, once all later ones have been. If empty, the latest.
      rollout_discard_edits:
        type: bool
        description: Put files back even if somebody has edited them since the rollout.
