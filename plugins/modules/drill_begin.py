DOCUMENTATION = """
module: drill_begin
short_description: Write the planned drills into the run's folder
description:
  - Also records what the end of the run must undo.
author: The brokerlab maintainers
extends_documentation_fragment: [brokerlab.kafka.lab]
"""

EXAMPLES = """
- name: Record the plan
  brokerlab.kafka.drill_begin:
    lab: "{{ _lab }}"
"""

RETURN = """
msg: {type: str, returned: failure, description: "What went wrong, and what to do."}
"""
