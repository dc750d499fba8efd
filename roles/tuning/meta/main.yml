---
galaxy_info:
  author: The brokerlab maintainers
  description: Tunes the kernel and the data disks
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: []
