---
galaxy_info:
  author: The brokerlab maintainers
  description: Installs the agent on the load hosts
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies:
  - role: brokerlab.kafka.lab
