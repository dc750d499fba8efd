DOCUMENTATION = """
module: rollout_run
short_description: Roll a profile out to a live cluster, or roll it back
description:
  - Changes the lab's profile in waves, and checks the ISR and the quorum before each restart. In check mode
    it shows the plan.
author: The brokerlab maintainers
extends_documentation_fragment:
  - brokerlab.kafka.lab
  - brokerlab.kafka.lab.hosts
  - brokerlab.kafka.lab.variables
options:
  back: {type: bool, default: false, description: Roll back.}
"""

EXAMPLES = """
- name: Roll out the profile
  brokerlab.kafka.rollout_run:
    lab: "{{ _lab }}"
    hosts: "{{ ansible_play_hosts | map('extract', hostvars, '_production_access') }}"
    variables: "{{ lookup('brokerlab.kafka.lab_variables', 'production_*', 'rollout_*', exclude='*_unit') }}"
    back: false
  run_once: true
  register: rollout_result
"""

RETURN = """
msg: {type: str, returned: always, description: "What was done, or why it stopped."}
state: {type: str, returned: always, description: The rollout's state in its journal.}
"""
