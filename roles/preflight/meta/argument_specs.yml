---
argument_specs:
  main:
    short_description: Inspects the hosts and plans the cluster, before any change
    description: >-
      The roles `cluster`, `kafka`, `zookeeper` and `tls` run it first, whatever the tags.
    options:
      preflight_max_clock_offset:
        type: float
        description: Seconds by which a host's clock may differ from the control machine's.
