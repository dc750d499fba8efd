---
argument_specs:
  # Not under `main`: the role checks these once, by itself, where Ansible would for every host.
  measure:
    short_description: Measure the data disks and the links between hosts
    description: >-
      The playbooks `baseline` and `full_benchmark` run it. It records what dd, hdparm, fio and iperf3 measure, to
      set beside Kafka's figures.
    options:
      baseline_tools:
        type: list
        elements: str
        choices: [dd, hdparm, fio, iperf3, round_trip]
        description: The baselines to take. The local cluster takes `dd` alone. An empty list takes none.
      baseline_install:
        type: bool
        description: Install fio, hdparm and iperf3 from the distribution. The report names any that is missing.
      baseline_size:
        type: raw
        description: The file that dd writes on each data disk, and fio then uses. At most half the free space.
      baseline_local_size:
        type: raw
        description: The same for the local cluster, where dd also stops after 2 seconds each way.
      baseline_dd_time:
        type: raw
        description: The longest that dd writes, and reads. A slow disk gets a smaller file.
      baseline_test_time:
        type: raw
        description: The length of each fio and iperf3 test.
      baseline_port:
        type: int
        description: The TCP port on which a host listens, on its own address, while a link to it is measured.
