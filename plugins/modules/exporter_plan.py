"""Documents the action of the same name."""

DOCUMENTATION = """
module: exporter_plan
short_description: Download the JMX exporter and choose a broker's flags
description:
  - Sets the facts C(_jmx_exporter_flags) and C(_jmx_exporter_endpoint). Changes nothing on a host.
author: The brokerlab maintainers
options:
  folder: {type: str, required: true, description: Where the host will keep the jar and C(rules.yml).}
  address: {type: str, required: true, description: The address to listen on.}
  port: {type: int, required: true, description: The port to listen on.}
  port_offset: {type: int, default: 0, description: Added to O(port) for brokers that share a machine.}
  rules_file: {type: str, default: "", description: As C(jmx_exporter_rules_file).}
"""

EXAMPLES = """
- name: Download the JMX exporter and choose a broker's flags
  brokerlab.kafka.exporter_plan:
    folder: /opt/brokerlab/addons/jmx-exporter
    address: 10.0.0.1
    port: 9404
"""

RETURN = """
jar: {type: str, returned: success, description: The jar's path on the control machine.}
rules: {type: str, returned: success, description: The text of C(rules.yml).}
"""
