DOCUMENTATION = """
module: host_access
short_description: Record a host's SSH connection settings
description:
  - Turns the inventory's settings for this host into a command that runs programs there from outside
    Ansible. It needs OpenSSH with a key or an SSH agent, or a local connection.
author: The brokerlab maintainers
options:
  agent_dir: {type: str, default: "", description: A folder on the host to copy the load agent to.}
  units: {type: dict, default: {}, description: "By inventory group, the name of a systemd unit."}
"""

EXAMPLES = """
- name: Record SSH connection settings and unit names
  brokerlab.kafka.host_access:
    units:
      kafka_broker: "{{ production_kafka_unit }}"
      kafka_controller: "{{ production_controller_unit }}"
      zookeeper: "{{ production_zookeeper_unit }}"
  register: _production_access
"""

RETURN = """
name: {type: str, returned: success, description: The host's name in the inventory.}
prefix: {type: list, returned: success, description: The ssh command. It is empty for a local host.}
python: {type: str, returned: success, description: The host's Python.}
sudo: {type: bool, returned: success, description: Whether to use sudo there.}
units: {type: dict, returned: success, description: Those of O(units) that are for this host's groups.}
jars: {type: str, returned: with O(agent_dir), description: The folder of the agent's jars.}
"""
