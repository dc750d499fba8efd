DOCUMENTATION = """
module: drill_check
short_description: Check the drills before any host is asked
description:
  - Also undoes the faults that an interrupted drill left in place.
author: The brokerlab maintainers
extends_documentation_fragment: [brokerlab.kafka.lab, brokerlab.kafka.lab.variables]
"""

EXAMPLES = """
- name: Check the drills, and finish undoing an interrupted one
  brokerlab.kafka.drill_check:
    lab: "{{ _lab }}"
    variables: >-
      {{ lookup('brokerlab.kafka.lab_variables',
                'lab_drill', 'drill_recovery_timeout', 'cloud_*', 'kafka_version', 'kafka_metadata_mode') }}
  register: _lab_suite
"""

RETURN = """
name: {type: str, returned: success, description: The name for the run's folder.}
work: {type: dict, returned: for a cloud lab, description: The run's estimated seconds and bytes.}
"""
