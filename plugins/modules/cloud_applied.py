DOCUMENTATION = """
module: cloud_applied
short_description: Check a Terraform apply and list the machines
description:
  - Copies Terraform's log into the run, and fails with its errors if the apply did.
author: The brokerlab maintainers
extends_documentation_fragment: [brokerlab.kafka.lab]
options:
  prepared: {type: dict, required: true, description: The result of M(brokerlab.kafka.cloud_prepare).}
  result: {type: dict, required: true, description: The result of M(community.general.terraform).}
"""

EXAMPLES = """
- name: Check the apply, and list the machines
  brokerlab.kafka.cloud_applied:
    lab: "{{ _lab }}"
    prepared: "{{ _cloud_prepared }}"
    result: "{{ _cloud_applied }}"
  register: _cloud_machines
"""

RETURN = """
hosts:
  type: list
  returned: success
  description: What M(ansible.builtin.add_host) needs for each machine.
"""
