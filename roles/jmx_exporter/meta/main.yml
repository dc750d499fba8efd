---
galaxy_info:
  author: The brokerlab maintainers
  description: Puts Prometheus's JMX exporter in each broker
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies:
  - role: brokerlab.kafka.lab
