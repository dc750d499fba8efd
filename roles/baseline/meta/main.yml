---
galaxy_info:
  author: The brokerlab maintainers
  description: Measures the data disks and the links between hosts, without Kafka
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies:
  - role: brokerlab.kafka.lab
