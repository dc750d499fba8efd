DOCUMENTATION = """
module: cluster_roll_order
short_description: Put the nodes that must restart in order
description:
  - Brokers go first, rack by rack, then the other nodes. Each leader goes last. It fails if the cluster does
    not become healthy.
  - It asks no host if there is nothing to do, or in check mode.
author: The brokerlab maintainers
extends_documentation_fragment: [brokerlab.kafka.admin]
options:
  pending:
    type: dict
    required: true
    description: By host, the C(pending) of M(brokerlab.kafka.cluster_wait).
  min_insync_replicas:
    type: str
    description: The value in the brokers' files. A cluster-wide value that would hide it is set to it.
  previous_min_insync_replicas:
    type: str
    description: The value that they had before. If it differs, that is done even if no node must restart.
"""

EXAMPLES = """
- name: List the nodes that must restart
  brokerlab.kafka.cluster_roll_order:
    config_dir: /etc/brokerlab
    health_timeout: 600
    pending: {broker1: [kafka, zookeeper], broker2: [kafka]}
  delegate_to: broker1
  run_once: true
"""

RETURN = """
nodes: {type: list, elements: dict, returned: success, description: Each has a C(host) and a C(service).}
"""
