---
cloud_provider: ""
cloud_module: ""
cloud_region: ""
cloud_account: ""
cloud_zones: []

cloud_size: small
cloud_broker_count: null
cloud_broker_type: ""
cloud_controller_count: 0
cloud_controller_type: ""
cloud_image: ""
cloud_boot_disk_gb: 64
cloud_tags: {}
cloud_type_limits: {}

cloud_disk_count: 1
cloud_disk_type: ""
cloud_disk_size_gb: null
cloud_disk_iops: null
cloud_disk_throughput: null
cloud_local_disks: 0
cloud_candidates: []

cloud_load_count: 1
cloud_load_type: ""
cloud_load_spot: false
cloud_load_provider: ""
cloud_load_region: ""
cloud_load_account: ""

cloud_ssh_cidrs: []
cloud_ssh_via: public
cloud_ssh_user: ubuntu
cloud_network_cidr: 10.77.0.0/16
cloud_subnets: []
cloud_boot_seconds: 600

cloud_lifetime_hours: 6
cloud_extend: false
cloud_prices: {}
cloud_load_prices: {}
cloud_spending_limit: null

cloud_backend: {}
cloud_terraform: ""
