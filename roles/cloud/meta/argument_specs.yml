---
argument_specs:
  # Not under `main`: the role checks these itself, and a destroy must not depend on them.
  settings:
    short_description: A lab's machines on AWS, Azure, GCP or a custom cloud
    description: >-
      The playbooks `provision`, `full_benchmark` and `destroy` run it. It creates the machines with Terraform, adds
      them to the inventory, and destroys them. See [clouds](../../docs/clouds.md).
    options:
      cloud_provider:
        type: str
        description: >-
          `aws`, `azure`, `gcp` or `custom`. Setting it makes this a cloud inventory.
      cloud_module:
        type: str
        description: For `custom`, the folder of your Terraform module.
      cloud_region:
        type: str
        description: Empty means `us-east-2` on AWS, `eastus2` on Azure and `us-central1` on GCP.
      cloud_account:
        type: str
        description: >-
          The Azure subscription or the GCP project, if the environment names none. On AWS, the only account
          that may be used.
      cloud_zones:
        type: list
        elements: str
        description: The zones to spread machines over. Empty means up to three of the region's.
      cloud_size:
        type: str
        description: >-
          `small`, `medium` or `large`, which set the brokers' number, type and disk size.
      cloud_broker_count:
        type: int
        description: How many brokers. Empty means the size's.
      cloud_broker_type:
        type: str
        description: The brokers' machine type. Empty means the size's.
      cloud_controller_count:
        type: int
        description: >-
          Machines of their own for KRaft controllers or ZooKeeper. 0 puts the quorum on the first three
          brokers, or on the first if there are fewer.
      cloud_controller_type:
        type: str
        description: The type of those machines. Empty means that of a `small` broker.
      cloud_image:
        type: str
        description: >-
          The id of an image with cloud-init, for the cluster's cloud. Empty means the latest Ubuntu 24.04
          LTS.
      cloud_boot_disk_gb:
        type: int
        description: The size of each machine's boot disk.
      cloud_tags:
        type: dict
        description: Tags, or labels, for the lab's resources.
      cloud_type_limits:
        type: dict
        description: >-
          Sustained and burst limits by machine type, in place of the published ones. Each type takes the
          keys of `cloud_limits`.
      cloud_disk_count:
        type: int
        description: Data disks for each broker. With 0, the logs are on the boot disk.
      cloud_disk_type:
        type: str
        description: The data disks' type. Empty means the cloud's general-purpose SSD.
      cloud_disk_size_gb:
        type: int
        description: The size of each data disk. Empty means the size's.
      cloud_disk_iops:
        type: int
        description: The IOPS to provision for each data disk, for a type that takes them.
      cloud_disk_throughput:
        type: int
        description: The MB/s to provision for each data disk, for a type that takes them.
      cloud_local_disks:
        type: int
        description: >-
          Use the brokers' local NVMe disks instead of data disks. Give the number that the type has, or on
          GCP the number to attach.
      cloud_candidates:
        type: list
        elements: raw
        description: >-
          The brokers that `brokerlab choose` compares. Each is a machine type, or a mapping of `broker_type`
          and any of `disk_type`, `disk_count`, `disk_size_gb`, `disk_iops`, `disk_throughput` and `local_disks`.
      cloud_load_count:
        type: int
        description: How many load hosts.
      cloud_load_type:
        type: str
        description: The load hosts' machine type. Empty means one with four vCPUs.
      cloud_load_spot:
        type: bool
        description: Make the load hosts spot machines. The cloud may take one back, which fails the run.
      cloud_load_provider:
        type: str
        description: >-
          Put the load hosts in this cloud, in a network of their own, and reach the brokers over TLS.
      cloud_load_region:
        type: str
        description: >-
          The region of that network. Set alone, it puts the load hosts in another region of the same cloud.
      cloud_load_account:
        type: str
        description: As `cloud_account`, for the load hosts' cloud.
      cloud_ssh_cidrs:
        type: list
        elements: str
        description: The IPv4 addresses or ranges that may log in. Required.
      cloud_ssh_via:
        type: str
        description: Log in by each machine's `public` or `private` address.
      cloud_ssh_user:
        type: str
        description: The user who logs in. On AWS it must be the image's own.
      cloud_network_cidr:
        type: str
        description: The address range of the network that the lab makes.
      cloud_subnets:
        type: list
        elements: str
        description: >-
          Existing subnets to use instead. Give an id for each zone on AWS, one id on Azure, or one name on
          GCP.
      cloud_boot_seconds:
        type: int
        description: How long to wait for a new machine to answer SSH.
      cloud_lifetime_hours:
        type: float
        description: The hours from creation to the deadline, when the machines stop billing by themselves.
      cloud_extend:
        type: bool
        description: Move a kept lab's deadline to `cloud_lifetime_hours` from now.
      cloud_prices:
        type: dict
        description: Your prices, as `brokerlab prices` prints them. Without them the cost is unknown.
      cloud_load_prices:
        type: dict
        description: The prices of the load hosts' cloud or region, if they are elsewhere.
      cloud_spending_limit:
        type: float
        description: >-
          Create nothing if the estimate is over this amount, or unknown. For `brokerlab choose`, it covers the
          whole search.
      cloud_backend:
        type: dict
        description: >-
          A Terraform backend for the state, as `type` and `config`. Empty keeps it in the workspace.
      cloud_terraform:
        type: str
        description: >-
          The Terraform or OpenTofu program. Empty means the one on the PATH, or one fetched into the cache.
