---
argument_specs:
  main:
    short_description: Install the agent on the load hosts, and save the SSH connection settings
    description: >-
      The playbooks `deploy`, `benchmark`, `full_benchmark` and `drill` run it once the cluster is up.
    options:
      load_librdkafka_packages:
        type: dict
        description: By OS family, the packages that the `librdkafka` driver needs to compile its tool.
