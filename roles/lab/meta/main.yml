---
galaxy_info:
  author: The brokerlab maintainers
  description: The choices that all playbooks share, and the start and end of a run
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: []
