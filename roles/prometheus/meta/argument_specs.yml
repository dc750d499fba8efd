---
argument_specs:
  main:
    short_description: Run a Prometheus that scrapes the brokers
    description: >-
      The role `cluster` runs it if `prometheus_enabled` is set, and the playbook `destroy` removes it. See
      [metrics](../../docs/metrics.md).
    options:
      prometheus_enabled:
        type: bool
        description: Run it until the lab is destroyed. This turns on the brokers' JMX exporter too.
      prometheus_host:
        type: str
        description: The lab's host that runs it. The first load host, unless you name another.
      prometheus_address:
        type: str
        description: The address that it listens on. It has no authentication.
      prometheus_port:
        type: int
        description: The port that it listens on.
      prometheus_interval:
        type: raw
        description: The time between scrapes.
      prometheus_retention_size:
        type: str
        description: The most that it keeps on disk, in Prometheus's own units.
      prometheus_program:
        type: str
        description: Its name on the host's PATH, or its path. If it is missing, the distribution's is installed.
