---
galaxy_info:
  author: The brokerlab maintainers
  description: Runs a Prometheus that scrapes the brokers' JMX exporters
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies:
  - role: brokerlab.kafka.lab
