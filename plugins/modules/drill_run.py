DOCUMENTATION = """
module: drill_run
short_description: Run one stage's drills
description:
  - Injects the faults under load, and accounts for every record. Ansible stays idle meanwhile.
author: The brokerlab maintainers
extends_documentation_fragment:
  - brokerlab.kafka.lab
  - brokerlab.kafka.lab.cluster
  - brokerlab.kafka.lab.variables
options:
  overrides:
    type: dict
    required: true
    description: The stage's host settings, from M(brokerlab.kafka.drill_plan).
"""

EXAMPLES = """
- name: Run the drills
  brokerlab.kafka.drill_run:
    lab: "{{ _lab }}"
    cluster: "{{ _cluster }}"
    variables: "{{ lookup('brokerlab.kafka.lab_variables', 'drill_recovery_timeout') }}"
    overrides: "{{ _drill_overrides }}"
  run_once: true
"""

RETURN = """
msg: {type: str, returned: failure, description: "What went wrong, and what to do."}
"""
