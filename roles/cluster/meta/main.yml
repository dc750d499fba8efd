---
galaxy_info:
  author: The brokerlab maintainers
  description: Deploys, tunes, describes and destroys a Kafka cluster
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies:
  - role: brokerlab.kafka.lab
