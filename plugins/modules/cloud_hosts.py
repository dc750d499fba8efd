DOCUMENTATION = """
module: cloud_hosts
short_description: List a kept lab's machines
description:
  - Reads them from Terraform's state. A lab that is past its deadline has none, since its addresses may be
    somebody else's.
author: The brokerlab maintainers
extends_documentation_fragment: [brokerlab.kafka.lab, brokerlab.kafka.lab.variables]
"""

EXAMPLES = """
- name: Read the machines from Terraform's state
  brokerlab.kafka.cloud_hosts:
    lab: "{{ _lab }}"
    variables: >-
      {{ lookup('brokerlab.kafka.lab_variables',
                'cloud_*provider', 'cloud_*region', 'cloud_*account', 'cloud_backend', 'cloud_terraform') }}
  register: _cloud_machines
"""

RETURN = """
hosts:
  type: list
  returned: success
  description: What M(ansible.builtin.add_host) needs for each machine.
"""
