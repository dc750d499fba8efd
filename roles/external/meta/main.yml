---
galaxy_info:
  author: The brokerlab maintainers
  description: Describes a cluster known only by its bootstrap address
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies:
  - role: brokerlab.kafka.lab
