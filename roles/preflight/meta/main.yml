---
galaxy_info:
  author: The brokerlab maintainers
  description: Inspects the hosts and plans the cluster, before any change
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies:
  - role: brokerlab.kafka.lab
