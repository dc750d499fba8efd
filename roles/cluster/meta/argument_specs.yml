---
argument_specs:
  main:
    short_description: Deploys, tunes, describes and destroys the cluster
    description: >-
      The playbooks `deploy`, `tune`, `full_benchmark` and `destroy` run it. It runs `preflight`, `java`, `tls`,
      `disks`, `tuning`, `zookeeper` and `kafka` in order, and then restarts the changed nodes one at a time.
    options:
      cluster_install_dir:
        type: str
        description: Where real hosts keep Kafka's jars and `bin/kafka-tool`.
      cluster_config_dir:
        type: str
        description: >-
          Where real hosts keep settings, certificates and the record of what the lab installed. Do not
          change it between deploy and destroy.
      cluster_data_dir:
        type: str
        description: >-
          Where real hosts keep ZooKeeper's data, the load agent's files, and Kafka's data if they have no
          `disks_devices`.
      cluster_log_dir:
        type: str
        description: Where real hosts keep server and GC logs.
      cluster_overrides:
        type: dict
        description: >-
          Overrides `lab_profile`, by section (`broker`, `jvm`, `kernel`, `disk`, `zookeeper`). `profile`
          names another profile, and `kafka_version` a version to change to, which deletes the lab's data.
      cluster_fetched_logs_mib:
        type: int
        description: The most log text that is fetched from each node, in MiB.
      ansible_pipelining:
        type: bool
        description: Ansible's own variable. Set it to false if sudo on the hosts needs a terminal.
