# Adopts the instances of a lab whose Terraform was killed before it had recorded them, to destroy them.

terraform {
  required_version = ">= 1.9"

  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = "~> 6.46"
    }
  }
}

variable "name" {
  type        = string
  description = "The value of the tag `brokerlab` on the lab's instances."

  validation {
    condition     = startswith(var.name, "brokerlab-")
    error_message = "The name must be that of a lab's resources."
  }
}

data "aws_instances" "tagged" {
  instance_tags        = { brokerlab = var.name }
  instance_state_names = ["pending", "running", "stopping", "stopped"]
}

import {
  for_each = toset(data.aws_instances.tagged.ids)

  to = aws_instance.stray[each.key]
  id = each.key
}

resource "aws_instance" "stray" {
  for_each = toset(data.aws_instances.tagged.ids)

  # Required, and never used.
  ami           = "ami-00000000"
  instance_type = "m6i.large"

  lifecycle {
    ignore_changes = all
  }
}
