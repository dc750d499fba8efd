---
tuning_profile: ""
tuning_kernel: {}
tuning_disk: {}
tuning_paths: []
tuning_apply: true
tuning_accept_read_only: false
