---
galaxy_info:
  author: The brokerlab maintainers
  description: Makes, finds and destroys a lab's machines on AWS, Azure or GCP
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies:
  - role: brokerlab.kafka.lab
