mock_provider "aws" {
  source = "./tests/mocks"
}

variables {
  name           = "brokerlab-test"
  region         = "us-east-2"
  ssh_public_key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
  ssh_cidrs      = ["203.0.113.0/24"]
  deadline       = timeadd(timestamp(), "6h")
  tags           = { team = "streams" }
  machines = {
    broker-1 = {
      groups    = ["kafka_broker", "kafka_controller"], type = "m6i.large", zone = 0
      boot_disk = { type = "gp3", size_gb = 64 }
      disks = [
        { type = "gp3", size_gb = 200, iops = 6000, throughput = 250 },
        { type = "gp3", size_gb = 200, iops = 6000, throughput = 250 },
      ]
    }
    broker-2 = {
      groups    = ["kafka_broker"], type = "i4g.large", zone = 1, arm = true, local_disks = 2
      boot_disk = { type = "gp3", size_gb = 64 }
    }
    zookeeper-1 = { groups = ["zookeeper"], type = "m6i.large", zone = 2, boot_disk = { type = "gp3", size_gb = 64 } }
    load-1      = { groups = ["load"], type = "c6i.xlarge", zone = 3, spot = true, boot_disk = { type = "gp3", size_gb = 64 } }
  }
}

run "a_lab" {
  variables {
    deadline = "2999-01-01T00:00:00Z"
  }

  assert {
    condition     = output.hosts[*].zone == ["us-east-2a", "us-east-2c", "us-east-2a", "us-east-2d"]
    error_message = "Machines must go round the first three usable zones."
  }

  assert {
    condition = alltrue([
      aws_instance.this["broker-2"].subnet_id == aws_subnet.this[1].id,
      aws_subnet.this[1].availability_zone == "us-east-2c",
    ])
    error_message = "A machine must be in its zone's subnet."
  }

  assert {
    condition     = [for disk in aws_instance.this["broker-1"].ebs_block_device : [disk.volume_type, disk.volume_size, disk.iops, disk.throughput, disk.encrypted, disk.delete_on_termination]] == [for _ in range(2) : ["gp3", 200, 6000, 250, true, true]]
    error_message = "Data disks must be as asked, encrypted, and deleted with their machine."
  }

  assert {
    condition = alltrue([
      tolist(output.hosts[0].disks) == tolist([for _ in range(2) : "/dev/disk/by-id/nvme-Amazon_Elastic_Block_Store_vol0abc"]),
      output.hosts[1].disks[0] == "/dev/disk/by-id/nvme-Amazon_EC2_NVMe_Instance_Storage_*",
      output.hosts[*].disk_count == [2, 2, 0, 0],
    ])
    error_message = "Disks must be named by their volume id or model."
  }

  assert {
    condition     = alltrue([for machine in aws_instance.this : machine.root_block_device[0].encrypted && machine.metadata_options[0].http_tokens == "required" && machine.tags.team == "streams"])
    error_message = "Every machine must have an encrypted boot disk, IMDSv2 and the tags."
  }

  assert {
    condition     = aws_instance.this["broker-2"].ami == data.aws_ami.ubuntu["arm64"].id && aws_instance.this["broker-1"].ami == data.aws_ami.ubuntu["amd64"].id
    error_message = "The image must match the processor."
  }

  assert {
    condition = alltrue([
      [for rule in aws_vpc_security_group_ingress_rule.ssh : [rule.cidr_ipv4, rule.from_port, rule.to_port]] == [["203.0.113.0/24", 22, 22]],
      aws_vpc_security_group_ingress_rule.inside.referenced_security_group_id == aws_security_group.this.id,
      aws_vpc_security_group_ingress_rule.inside.cidr_ipv4 == null,
      length(aws_vpc_security_group_ingress_rule.outside) == 0,
    ])
    error_message = "Only SSH from the operator, and the lab's own machines, may come in."
  }

  assert {
    condition = alltrue([
      aws_instance.this["broker-1"].instance_initiated_shutdown_behavior == "terminate",
      aws_instance.this["load-1"].instance_market_options[0].spot_options[0].spot_instance_type == "one-time",
      length(aws_instance.this["broker-1"].instance_market_options) == 0,
    ])
    error_message = "A shutdown must terminate every machine."
  }

  assert {
    condition = alltrue([
      for machine in aws_instance.this : alltrue([
        machine.tags.brokerlab-deadline == var.deadline,
        machine.metadata_options[0].instance_metadata_tags == "enabled",
        contains(yamldecode(machine.user_data).write_files[*].content, "${var.deadline}\n"),
        yamldecode(machine.user_data).runcmd == [["systemctl", "enable", "--now", "brokerlab-deadline.timer"]],
      ])
    ])
    error_message = "Every machine must know its deadline, and check it after a reboot too."
  }
}

run "load_from_another_cloud" {
  command = plan

  variables {
    outside = { port = 9094, addresses = ["198.51.100.1", "198.51.100.2"] }
  }

  assert {
    condition     = [for rule in aws_vpc_security_group_ingress_rule.outside : [rule.cidr_ipv4, rule.from_port, rule.to_port]] == [["198.51.100.1/32", 9094, 9094], ["198.51.100.2/32", 9094, 9094]]
    error_message = "Only the generators may come in, and only to the TLS port."
  }
}

run "private_addresses_in_existing_subnets" {
  command = plan

  override_data {
    target = data.aws_subnet.given
    values = { availability_zone = "us-east-2a", vpc_id = "vpc-given" }
  }

  variables {
    subnets          = ["subnet-given"]
    public_addresses = false
  }

  assert {
    condition = alltrue([
      length(aws_vpc.this) == 0,
      aws_security_group.this.vpc_id == "vpc-given",
      alltrue([for machine in aws_instance.this : machine.subnet_id == "subnet-given" && !machine.associate_public_ip_address]),
    ])
    error_message = "The lab must use the given subnet, with no public address."
  }
}

run "a_zone_that_lacks_the_type" {
  command = plan

  variables {
    zones = ["us-east-2b"]
  }

  expect_failures = [aws_security_group.this]
}

run "a_type_without_stable_disk_names" {
  command = plan

  override_data {
    target = data.aws_ec2_instance_type.this
    values = { hypervisor = "xen" }
  }

  expect_failures = [aws_instance.this]
}

run "bad_input_is_refused" {
  command = plan

  variables {
    name             = "Lab One"
    zones            = ["a", "a"]
    network_cidr     = "10.0.0.0/28"
    public_addresses = false
    ssh_cidrs        = ["0.0.0.0/0"]
    ssh_public_key   = "-----BEGIN OPENSSH"
    outside          = { port = 9094, addresses = ["198.51.100.0/24"] }
    deadline         = "2020-01-01T00:00:00Z"
    tags             = { "cost centre" = "1" }
    machines         = { broker-1 = { groups = ["kafka_broker"], spot = true, type = "m6i.large", zone = 0, boot_disk = { type = "gp3", size_gb = 64 } } }
  }

  expect_failures = [
    var.name,
    var.zones,
    var.network_cidr,
    var.public_addresses,
    var.ssh_cidrs,
    var.ssh_public_key,
    var.outside,
    var.deadline,
    var.tags,
    var.machines,
  ]
}

run "nobody_may_log_in" {
  command = plan

  variables {
    ssh_cidrs = []
    machines  = { broker-1 = { groups = ["kafka"], type = "m6i.large", zone = 0, boot_disk = { type = "gp3", size_gb = 64 } } }
  }

  expect_failures = [var.ssh_cidrs, var.machines]
}
