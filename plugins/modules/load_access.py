DOCUMENTATION = """
module: load_access
short_description: Save a cluster's description and SSH connection settings
description:
  - Writes C(access.json) in the lab's state, for the trials and for C(brokerlab status). Reads each host's
    client settings from its fact C(_cluster_client).
author: The brokerlab maintainers
extends_documentation_fragment:
  - brokerlab.kafka.lab
  - brokerlab.kafka.lab.cluster
  - brokerlab.kafka.lab.hosts
"""

EXAMPLES = """
- name: Save the cluster's description and SSH connection settings
  brokerlab.kafka.load_access:
    lab: "{{ _lab }}"
    cluster: "{{ _cluster }}"
    hosts: "{{ ansible_play_hosts_all | map('extract', hostvars, '_load_access') }}"
  run_once: true
"""

RETURN = """
msg: {type: str, returned: failure, description: "What went wrong, and what to do."}
"""
