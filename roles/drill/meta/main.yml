---
galaxy_info:
  author: The brokerlab maintainers
  description: Breaks the lab's cluster under load, and accounts for every record
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies:
  - role: brokerlab.kafka.lab
