---
galaxy_info:
  author: The brokerlab maintainers
  description: Configures and starts Kafka's brokers and controllers
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies:
  - role: brokerlab.kafka.lab
