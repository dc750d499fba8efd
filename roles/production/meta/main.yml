---
galaxy_info:
  author: The brokerlab maintainers
  description: The way in to a live cluster that the lab did not install
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies:
  - role: brokerlab.kafka.lab
