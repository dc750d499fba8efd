# The inputs of all three modules: each links to this file.

variable "name" {
  type        = string
  description = "The prefix of every resource's name."

  validation {
    condition     = can(regex("^[a-z][a-z0-9-]{0,43}[a-z0-9]$", var.name))
    error_message = "The name must be 2 to 45 lower-case letters, digits and dashes, and start with a letter."
  }
}

variable "region" {
  type        = string
  description = "The region, by the name that the cloud's API uses."

  validation {
    condition     = can(regex("^[a-z][a-z0-9-]+$", var.region))
    error_message = "The region must be lower-case letters, digits and dashes."
  }
}

variable "zones" {
  type        = list(string)
  description = "The zones to spread machines over. Empty means up to three of the region's."
  default     = []

  validation {
    condition     = length(distinct(var.zones)) == length(var.zones) && length(var.zones) <= 16
    error_message = "Name up to 16 zones, each once."
  }
}

variable "machines" {
  type = map(object({
    groups      = list(string)
    type        = string
    zone        = number
    arm         = optional(bool, false)
    spot        = optional(bool, false)
    boot_disk   = object({ type = string, size_gb = number })
    disks       = optional(list(object({ type = string, size_gb = number, iops = optional(number), throughput = optional(number) })), [])
    local_disks = optional(number, 0)
  }))
  description = "The machines, by host name. `zone` counts from 0, and wraps around the zones. `throughput` is in MB/s. `local_disks` is how many NVMe disks of its own the machine has, to use them."

  validation {
    condition     = length(var.machines) > 0 && alltrue([for name in keys(var.machines) : can(regex("^[a-z][a-z0-9-]{0,14}$", name))])
    error_message = "Give at least one machine, named by up to 15 lower-case letters, digits and dashes."
  }

  validation {
    condition = alltrue([
      for machine in var.machines :
      length(machine.groups) > 0 && length(setsubtract(machine.groups, ["kafka_broker", "kafka_controller", "zookeeper", "load"])) == 0
    ])
    error_message = "A machine's groups must be some of kafka_broker, kafka_controller, zookeeper and load."
  }

  validation {
    condition     = alltrue([for machine in var.machines : join(",", machine.groups) == "load" if machine.spot])
    error_message = "Only load hosts may be spot machines."
  }

  validation {
    condition     = alltrue([for machine in var.machines : machine.zone >= 0 && floor(machine.zone) == machine.zone])
    error_message = "A machine's zone must be a whole number from 0."
  }

  validation {
    condition = alltrue([
      for machine in var.machines :
      length(machine.disks) <= 16 && machine.local_disks >= 0 && (length(machine.disks) == 0 || machine.local_disks == 0)
    ])
    error_message = "A machine takes up to 16 data disks, or local disks, but not both."
  }

  validation {
    condition     = alltrue(flatten([for machine in var.machines : [for disk in machine.disks : disk.size_gb >= 1]]))
    error_message = "A data disk must have at least 1 GB."
  }
}

variable "image" {
  type        = string
  description = "The image's id. Null means Canonical's latest Ubuntu 24.04 LTS for each machine's processor."
  default     = null

  validation {
    condition     = var.image != ""
    error_message = "The image must be an id, or null."
  }
}

variable "network_cidr" {
  type        = string
  description = "The address range of the network that the module makes."
  default     = "10.77.0.0/16"

  validation {
    condition     = can(cidrnetmask(var.network_cidr)) && can(regex("/(1[6-9]|2[0-4])$", var.network_cidr))
    error_message = "The network must be an IPv4 range from /16 to /24."
  }
}

variable "subnets" {
  type        = list(string)
  description = "Existing subnets to use instead of making a network: one for each zone on AWS, one in all elsewhere."
  default     = []

  validation {
    condition     = length(distinct(var.subnets)) == length(var.subnets)
    error_message = "Name each subnet once."
  }
}

variable "public_addresses" {
  type        = bool
  description = "Give each machine a public address."
  default     = true

  validation {
    condition     = var.public_addresses || length(var.subnets) > 0
    error_message = "Machines with no public address need existing subnets with their own way out, to install packages."
  }
}

variable "ssh_user" {
  type        = string
  description = "The user who logs in. On AWS it must be the image's own."
  default     = "ubuntu"

  validation {
    condition     = can(regex("^[a-z_][a-z0-9_-]{0,31}$", var.ssh_user))
    error_message = "The user must be a Linux user name."
  }
}

variable "ssh_public_key" {
  type        = string
  description = "The public half of the lab's key."

  validation {
    condition     = can(regex("^ssh-(ed25519|rsa) [A-Za-z0-9+/=]+( [^\\n]*)?$", var.ssh_public_key))
    error_message = "Give one public key in OpenSSH's format, never a private key."
  }
}

variable "ssh_cidrs" {
  type        = list(string)
  description = "The only address ranges that may reach SSH."

  validation {
    condition     = length(var.ssh_cidrs) > 0 && alltrue([for cidr in var.ssh_cidrs : can(cidrnetmask(cidr)) && !can(regex("/[0-7]$", cidr))])
    error_message = "Give at least one IPv4 range, none wider than /8."
  }
}

variable "outside" {
  type        = object({ port = number, addresses = list(string) })
  description = "The brokers' public TLS port, and the only IPv4 addresses that may reach it."
  default     = { port = 9094, addresses = [] }

  validation {
    condition     = var.outside.port >= 1024 && var.outside.port <= 65535
    error_message = "The outside port must be from 1024 to 65535."
  }

  validation {
    condition     = alltrue([for address in var.outside.addresses : can(cidrnetmask("${address}/32"))])
    error_message = "Outside clients must be single IPv4 addresses, not ranges."
  }
}

variable "deadline" {
  type        = string
  description = "When the machines stop billing by themselves, in UTC, such as 2030-01-31T18:00:00Z."

  validation {
    condition     = endswith(var.deadline, "Z") && try(timecmp(var.deadline, plantimestamp()) > 0, false)
    error_message = "The deadline must be a future time in UTC, such as 2030-01-31T18:00:00Z."
  }
}

variable "tags" {
  type        = map(string)
  description = "Tags, or labels, for every resource that takes them."
  default     = {}

  validation {
    condition     = alltrue([for key in keys(var.tags) : can(regex("^[A-Za-z][A-Za-z0-9_.:@+=,-]{0,62}$", key))])
    error_message = "A tag's key must start with a letter, and hold no spaces or slashes."
  }
}
