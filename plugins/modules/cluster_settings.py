DOCUMENTATION = """
module: cluster_settings
short_description: Read the settings in force on every broker
description:
  - It first waits until the cluster is healthy.
author: The brokerlab maintainers
extends_documentation_fragment: [brokerlab.kafka.admin]
options:
  min_insync_replicas:
    type: str
    description:
      - The value in the brokers' files. A cluster-wide value that would hide it is set to it.
      - Without this, nothing is changed.
"""

EXAMPLES = """
- name: Read the brokers' settings
  brokerlab.kafka.cluster_settings:
    config_dir: /etc/brokerlab
    health_timeout: 600
  delegate_to: broker1
  run_once: true
"""

RETURN = """
cluster_id: {type: str, returned: success, description: The cluster's id.}
brokers:
  type: dict
  returned: success
  description: By host, each key's value and where it comes from. A secret's value is null.
"""
