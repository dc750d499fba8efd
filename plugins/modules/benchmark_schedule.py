DOCUMENTATION = """
module: benchmark_schedule
short_description: Schedule a suite's trials
description:
  - Expands the lab's suite for the running cluster, and writes the schedule into the run's folder.
author: The brokerlab maintainers
extends_documentation_fragment: [brokerlab.kafka.lab, brokerlab.kafka.lab.cluster]
"""

EXAMPLES = """
- name: Schedule the trials
  brokerlab.kafka.benchmark_schedule:
    lab: "{{ _lab }}"
    cluster: "{{ _cluster }}"
  register: _benchmark_schedule
  run_once: true
"""

RETURN = """
stages:
  type: list
  returned: success
  description: The stages with trials left to run, each with C(index), C(overrides) and C(converge).
optimizes:
  type: bool
  returned: success
  description: The suite has C(optimize), whose trials M(brokerlab.kafka.benchmark_optimize) schedules.
"""
