---
disks_devices: []
disks_count: 0
disks_wait_seconds: 5
disks_filesystem: xfs
disks_mount_root: /var/lib/brokerlab-disks
disks_mount_options: defaults
disks_scan_mib: 1024
disks_overwrite_unknown_data: false
disks_own_folders: [kafka, zookeeper]
