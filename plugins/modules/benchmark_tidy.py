DOCUMENTATION = """
module: benchmark_tidy
short_description: Delete a run's topics and restore dynamic broker settings
description:
  - Undoes what the lab's last run left on the cluster, whether that run finished or not.
author: The brokerlab maintainers
extends_documentation_fragment: [brokerlab.kafka.lab]
options:
  converged:
    type: bool
    default: false
    description: Record that the hosts have the lab's own profile again.
"""

EXAMPLES = """
- name: Delete the run's topics and restore live settings
  brokerlab.kafka.benchmark_tidy:
    lab: "{{ _lab }}"
  register: _benchmark_tidy
  run_once: true
"""

RETURN = """
live: {type: bool, returned: success, description: Whether dynamic settings were restored.}
staged: {type: bool, returned: success, description: Whether the hosts still have a stage's settings.}
"""
