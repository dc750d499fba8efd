DOCUMENTATION = """
module: drill_plan
short_description: Plan the drills for the running cluster
description:
  - Fails if a drill cannot run on this cluster. Reads each node's folders from its fact
    C(_cluster_inspection).
author: The brokerlab maintainers
extends_documentation_fragment: [brokerlab.kafka.lab, brokerlab.kafka.lab.variables]
options:
  limit:
    type: str
    default: ""
    description: The playbook's C(--limit). A drill needs every host, so any is refused.
"""

EXAMPLES = """
- name: Check that the drills can run on this cluster
  brokerlab.kafka.drill_plan:
    lab: "{{ _lab }}"
    variables: "{{ lookup('brokerlab.kafka.lab_variables', 'lab_drill') }}"
    limit: "{{ ansible_limit | default(omit) }}"
  register: _drill_plan
  run_once: true
"""

RETURN = """
stages: {type: list, returned: success, description: The host settings of each stage.}
firewalled: {type: list, returned: success, description: The hosts that need nftables.}
"""
