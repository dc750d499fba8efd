locals {
  disks = merge([
    for name, machine in var.machines : {
      for lun, disk in machine.disks : "${name}-data${lun}" => merge(disk, { machine = name, lun = lun })
    }
  ]...)

  # From v6 on, sizes attach their disks over NVMe only.
  nvme = { for name, machine in var.machines : name => can(regex("_v([6-9]|[1-9][0-9])$", machine.type)) }

  cloud_config = {
    write_files = [{ path = "/etc/apt/apt.conf.d/99brokerlab", content = file("${path.module}/../shared/no-upgrades.conf") }]
  }
}

resource "azurerm_linux_virtual_machine" "this" {
  for_each = var.machines

  name                  = each.key
  resource_group_name   = azurerm_resource_group.this.name
  location              = var.region
  zone                  = local.zone_of[each.key]
  size                  = each.value.type
  network_interface_ids = [azurerm_network_interface.this[each.key].id]
  disk_controller_type  = local.nvme[each.key] ? "NVMe" : null
  source_image_id       = var.image
  custom_data           = base64encode("#cloud-config\n${yamlencode(local.cloud_config)}")
  priority              = each.value.spot ? "Spot" : "Regular"
  eviction_policy       = each.value.spot ? "Delete" : null
  tags                  = merge(local.tags, { brokerlab-deadline = var.deadline })

  admin_username                  = var.ssh_user
  disable_password_authentication = true

  admin_ssh_key {
    username   = var.ssh_user
    public_key = var.ssh_public_key
  }

  os_disk {
    caching              = "ReadWrite"
    storage_account_type = each.value.boot_disk.type
    disk_size_gb         = each.value.boot_disk.size_gb
  }

  dynamic "source_image_reference" {
    for_each = var.image == null ? ["ubuntu"] : []

    content {
      publisher = "Canonical"
      offer     = "ubuntu-24_04-lts"
      sku       = each.value.arm ? "server-arm64" : "server"
      version   = "latest"
    }
  }

  dynamic "additional_capabilities" {
    for_each = contains(each.value.disks[*].type, "UltraSSD_LRS") ? ["ultra"] : []

    content {
      ultra_ssd_enabled = true
    }
  }

  # The firewall is in place before the machine boots, and until it is gone.
  depends_on = [
    azurerm_network_interface_security_group_association.this,
    azurerm_network_interface_application_security_group_association.this,
    azurerm_network_security_rule.rest,
  ]

  lifecycle {
    ignore_changes = [custom_data]

    precondition {
      condition     = timecmp(var.deadline, timeadd(plantimestamp(), "24h")) < 0
      error_message = "Azure's auto-shutdown takes a time of day, so the deadline must be less than 24 hours away."
    }
  }
}

# Azure itself deallocates the machine. One that shut itself down would go on billing.
resource "azurerm_dev_test_global_vm_shutdown_schedule" "deadline" {
  for_each = var.machines

  virtual_machine_id    = azurerm_linux_virtual_machine.this[each.key].id
  location              = var.region
  enabled               = true
  daily_recurrence_time = formatdate("hhmm", var.deadline)
  timezone              = "UTC"
  tags                  = local.tags

  notification_settings {
    enabled = false
  }
}

# Azure encrypts every managed disk.
resource "azurerm_managed_disk" "this" {
  for_each = local.disks

  name                          = each.key
  resource_group_name           = azurerm_resource_group.this.name
  location                      = var.region
  zone                          = endswith(each.value.type, "_ZRS") ? null : local.zone_of[each.value.machine]
  create_option                 = "Empty"
  storage_account_type          = each.value.type
  disk_size_gb                  = each.value.size_gb
  disk_iops_read_write          = each.value.iops
  disk_mbps_read_write          = each.value.throughput
  network_access_policy         = "DenyAll"
  public_network_access_enabled = false
  tags                          = local.tags
}

resource "azurerm_virtual_machine_data_disk_attachment" "this" {
  for_each = local.disks

  virtual_machine_id = azurerm_linux_virtual_machine.this[each.value.machine].id
  managed_disk_id    = azurerm_managed_disk.this[each.key].id
  lun                = each.value.lun
  # The host's cache would be measured in place of the disk.
  caching = "None"
}
