---
galaxy_info:
  author: The brokerlab maintainers
  description: Finds the hot disks of a live cluster, and levels them
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies:
  - role: brokerlab.kafka.production
