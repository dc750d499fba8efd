---
argument_specs:
  main:
    short_description: Run a suite, stage by stage
    description: >-
      The playbooks `benchmark` and `full_benchmark` run it. It applies each stage's host settings, runs the trials,
      and restores the cluster's own settings. See [suites](../../docs/suites.md).
    options:
      benchmark_disk_reserve:
        type: raw
        description: The space that trials leave free on each data disk; a tenth of the disk, if that is less.
      benchmark_settle_seconds:
        type: float
        description: The longest that a trial waits for the last one's deletes and dirty pages to settle.
      benchmark_warmup_limit:
        type: raw
        description: >-
          The longest that a stage waits for the brokers and generators to settle, such as 90s. lab_scale shrinks it,
          and 0 turns the wait off.
