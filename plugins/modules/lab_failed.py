DOCUMENTATION = """
module: lab_failed
short_description: Record why a run failed
description:
  - For a C(rescue) section. Writes each host's C(ansible_failed_result) into the run, so that the playbook
    can go on to clean up.
author: The brokerlab maintainers
extends_documentation_fragment: [brokerlab.kafka.lab]
"""

EXAMPLES = """
- name: Record the failure
  brokerlab.kafka.lab_failed:
    lab: "{{ _lab }}"
  delegate_to: localhost
  run_once: true
"""

RETURN = """
failures: {type: dict, returned: success, description: "By host, the failed task's message."}
"""
