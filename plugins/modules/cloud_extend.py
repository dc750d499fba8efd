DOCUMENTATION = """
module: cloud_extend
short_description: Extend the deadline of a kept lab's machines on GCP
description:
  - GCP moves a deadline only on a stopped machine, so the machines restart.
author: The brokerlab maintainers
extends_documentation_fragment: [brokerlab.kafka.lab]
"""

EXAMPLES = """
- name: Extend the deadline on GCP
  brokerlab.kafka.cloud_extend:
    lab: "{{ _lab }}"
"""

RETURN = """
msg: {type: str, returned: failure, description: "What went wrong, and what to do."}
"""
