---
galaxy_info:
  author: The brokerlab maintainers
  description: Takes a profile to a live cluster, and back
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies:
  - role: brokerlab.kafka.production
