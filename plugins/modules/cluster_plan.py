"""Documents the action of the same name."""

DOCUMENTATION = """
module: cluster_plan
short_description: Check and plan the whole cluster
description:
  - Chooses each node's id, ports and settings, or refuses. Downloads Kafka to the control machine.
author: The brokerlab maintainers
options:
  lab: {type: dict, required: true, description: The lab that the role C(lab) opened.}
  inspections: {type: dict, required: true, description: Each host's M(brokerlab.kafka.cluster_inspect).}
  overrides: {type: dict, default: {}, description: As C(cluster_overrides).}
  installed: {type: bool, default: false, description: Fail if hosts or listeners changed since the deploy.}
"""

EXAMPLES = """
- name: Check and plan the whole cluster
  brokerlab.kafka.cluster_plan:
    lab: "{{ _lab }}"
    inspections: {broker1: "{{ hostvars.broker1._cluster_inspection }}"}
  run_once: true
"""

RETURN = """
ansible_facts: {type: dict, returned: success, description: C(_cluster_plan).}
"""
