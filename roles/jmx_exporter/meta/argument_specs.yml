---
argument_specs:
  main:
    short_description: Put Prometheus's JMX exporter in each broker
    description: >-
      The role `kafka` runs it if `jmx_exporter_enabled` or `prometheus_enabled` is set. See
      [metrics](../../docs/metrics.md).
    options:
      jmx_exporter_enabled:
        type: bool
        description: Serve each broker's metrics over HTTP, with no authentication, on the broker's own address.
      jmx_exporter_port:
        type: int
        description: The exporter's port. Local brokers count up from it.
      jmx_exporter_rules_file:
        type: str
        description: Your own configuration for the exporter, on the control machine. Empty means ours.
