DOCUMENTATION = """
module: cloud_destroyed
short_description: Check that a Terraform destroy left nothing
description:
  - Removes the lab's Terraform folder and SSH key if its state is empty. If not, fails with a list of what
    is left.
author: The brokerlab maintainers
extends_documentation_fragment: [brokerlab.kafka.lab]
options:
  result: {type: dict, required: true, description: The result of M(community.general.terraform).}
"""

EXAMPLES = """
- name: Check that nothing is left
  brokerlab.kafka.cloud_destroyed:
    lab: "{{ _lab }}"
    result: "{{ _cloud_destroyed }}"
"""

RETURN = """
msg: {type: str, returned: failure, description: "What went wrong, and what to do."}
"""
