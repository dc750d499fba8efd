DOCUMENTATION = """
module: rebalance_run
short_description: Plan, apply or cancel a rebalance of a live cluster's disks
description:
  - Changes nothing unless C(rebalance_apply) names a plan or C(rebalance_cancel) is set.
author: The brokerlab maintainers
extends_documentation_fragment:
  - brokerlab.kafka.lab
  - brokerlab.kafka.lab.hosts
  - brokerlab.kafka.lab.variables
"""

EXAMPLES = """
- name: Observe and plan, or apply a plan
  brokerlab.kafka.rebalance_run:
    lab: "{{ _lab }}"
    hosts: "{{ ansible_play_hosts | map('extract', hostvars, '_production_access') }}"
    variables: >-
      {{ lookup('brokerlab.kafka.lab_variables', 'production_*', 'rebalance_*', exclude='*_unit') }}
  run_once: true
  register: rebalance_result
"""

RETURN = """
msg: {type: str, returned: always, description: "What was done, or why it stopped."}
folder: {type: str, returned: always, description: The folder with the plan or the report.}
"""
