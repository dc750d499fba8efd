---
argument_specs:
  main:
    short_description: Tune the kernel and the data disks, and record what is in force in `_tuning`
    description: >-
      It sets sysctls, transparent huge pages, disk queues and mount options so that they survive a reboot, and reads
      each back. With `tasks_from`, `restore` puts the originals back.
      See [disks and kernel](../../docs/tuning.md).
    examples: |
      - hosts: kafka_broker
        vars:
          tuning_profile: throughput
          tuning_kernel: {vm.swappiness: 10}
          tuning_paths: [/var/lib/kafka]
        roles:
          - brokerlab.kafka.tuning
    options:
      tuning_profile:
        type: str
        description: >-
          A shipped profile's name, or a path from the current folder or the playbook's. Its `kernel` and `disk`
          sections are applied under `tuning_kernel` and `tuning_disk`. The lab's playbooks use `lab_profile` instead.
      tuning_kernel:
        type: dict
        description: >-
          Sysctls by name, `transparent_hugepage.enabled` and `transparent_hugepage.defrag`.
          One that an earlier run set and this one leaves out goes back to its original.
          `nofile` is ignored, since Kafka's own unit sets it.
      tuning_disk:
        type: dict
        description: Any of `read_ahead_kb`, `nr_requests`, `scheduler` and `mount_options`.
      tuning_paths:
        type: list
        elements: str
        description: >-
          The folders whose disks to tune. They need not exist yet. Empty means those that the role `disks` has mounted.
      tuning_apply: &apply
        type: bool
        description: If false, only record what is in force. That needs no root.
      tuning_accept_read_only:
        type: bool
        description: >-
          Go on if a value cannot be set on this host at all, as in a container, and list it among the
          run's adjustments. Otherwise that is an error.
  restore:
    short_description: Put back the values from before the first tuning, and remove the lab's files
    options:
      tuning_apply: *apply
