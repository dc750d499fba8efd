---
galaxy_info:
  author: The brokerlab maintainers
  description: Finds or installs a Java that can run Kafka
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: []
