---
argument_specs:
  main:
    short_description: Install the agent on the load hosts, and save how to reach the lab
    options:
      load_librdkafka_packages:
        type: dict
        description: By OS family, the packages that the `librdkafka` driver needs to compile its tool.
