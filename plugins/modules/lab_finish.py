DOCUMENTATION = """
module: lab_finish
short_description: Write a run's summary and report
description:
  - Stops the clean-up watcher, shows the short table, and fails if the run did.
author: The brokerlab maintainers
extends_documentation_fragment: [brokerlab.kafka.lab]
"""

EXAMPLES = """
- name: Write the summary and the report
  brokerlab.kafka.lab_finish:
    lab: "{{ hostvars['localhost']['_lab_opened'] }}"
  run_once: true
"""

RETURN = """
run_dir: {type: str, returned: success, description: The run's folder.}
"""
