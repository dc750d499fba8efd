locals {
  types        = toset([for machine in var.machines : machine.type])
  device_names = [for letter in split("", "fghijklmnopqrstu") : "/dev/sd${letter}"]
  local_disks  = { for name, type in data.aws_ec2_instance_type.this : name => sum(concat([0], [for disks in type.instance_disks : disks.count])) }

  cloud_config = {
    write_files = [
      { path = "/etc/apt/apt.conf.d/99brokerlab", content = file("${path.module}/../shared/no-upgrades.conf") },
      { path = "/etc/brokerlab-deadline", content = "${var.deadline}\n" },
      { path = "/usr/local/sbin/brokerlab-deadline", content = file("${path.module}/deadline.sh"), permissions = "0755" },
      { path = "/etc/systemd/system/brokerlab-deadline.service", content = file("${path.module}/deadline.service") },
      { path = "/etc/systemd/system/brokerlab-deadline.timer", content = file("${path.module}/deadline.timer") },
    ]
    runcmd = [["systemctl", "enable", "--now", "brokerlab-deadline.timer"]]
  }
}

data "aws_ami" "ubuntu" {
  for_each = toset([for machine in var.machines : machine.arm ? "arm64" : "amd64" if var.image == null])

  owners      = ["099720109477"] # Canonical
  most_recent = true

  filter {
    name   = "name"
    values = ["ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-${each.key}-server-*"]
  }
}

data "aws_ec2_instance_type" "this" {
  for_each = data.aws_ec2_instance_type_offerings.this

  instance_type = each.key
}

resource "aws_key_pair" "this" {
  key_name   = var.name
  public_key = var.ssh_public_key
  tags       = local.tags
}

resource "aws_instance" "this" {
  for_each = var.machines

  ami                         = var.image != null ? var.image : data.aws_ami.ubuntu[each.value.arm ? "arm64" : "amd64"].id
  instance_type               = each.value.type
  subnet_id                   = element(local.subnet_ids, each.value.zone)
  vpc_security_group_ids      = [aws_security_group.this.id]
  associate_public_ip_address = var.public_addresses
  key_name                    = aws_key_pair.this.key_name
  user_data                   = "#cloud-config\n${yamlencode(local.cloud_config)}"
  tags                        = merge(local.tags, { Name = "${var.name}-${each.key}", brokerlab-deadline = var.deadline })
  volume_tags                 = local.tags

  # A one-time spot instance does not take this setting, and terminates on shutdown without it.
  instance_initiated_shutdown_behavior = each.value.spot ? null : "terminate"

  dynamic "instance_market_options" {
    for_each = each.value.spot ? ["spot"] : []

    content {
      market_type = "spot"

      spot_options {
        spot_instance_type             = "one-time"
        instance_interruption_behavior = "terminate"
      }
    }
  }

  metadata_options {
    http_endpoint               = "enabled"
    http_tokens                 = "required"
    http_put_response_hop_limit = 1
    instance_metadata_tags      = "enabled" # deadline.sh reads its tag
  }

  root_block_device {
    volume_type           = each.value.boot_disk.type
    volume_size           = each.value.boot_disk.size_gb
    encrypted             = true
    delete_on_termination = true
  }

  # Part of the instance, so that the deadline deletes them with it.
  dynamic "ebs_block_device" {
    for_each = each.value.disks

    content {
      device_name           = local.device_names[ebs_block_device.key]
      volume_type           = ebs_block_device.value.type
      volume_size           = ebs_block_device.value.size_gb
      iops                  = ebs_block_device.value.iops
      throughput            = ebs_block_device.value.throughput
      encrypted             = true
      delete_on_termination = true
    }
  }

  depends_on = [aws_route.out]

  lifecycle {
    # A newer image or a later deadline must not replace or restart a kept machine.
    ignore_changes = [ami, user_data, root_block_device, ebs_block_device]

    precondition {
      condition     = data.aws_ec2_instance_type.this[each.value.type].hypervisor != "xen"
      error_message = "${each.value.type} is not a Nitro type, so its disks have no stable names. Name a newer type."
    }

    precondition {
      condition     = contains([0, local.local_disks[each.value.type]], each.value.local_disks)
      error_message = "${each.value.type} has ${local.local_disks[each.value.type]} local disks, not ${each.value.local_disks}. Give that number, or name another type, such as i4i.large."
    }
  }
}
