DOCUMENTATION = """
module: benchmark_optimize
short_description: Run the trials of a suite's optimize
description:
  - Runs trials from the control machine until the search ends, or needs other settings on the hosts.
  - A host's C(ansible_failed_result) says that the last order could not be carried out.
author: The brokerlab maintainers
extends_documentation_fragment:
  [brokerlab.kafka.lab, brokerlab.kafka.lab.cluster, brokerlab.kafka.lab.limits]
options:
  done: {type: dict, default: {}, description: The C(order) of the last call.}
"""

EXAMPLES = """
- name: Run trials until the search needs other host settings
  brokerlab.kafka.benchmark_optimize:
    lab: "{{ _lab }}"
    cluster: "{{ _cluster }}"
    disk_reserve: "{{ benchmark_disk_reserve }}"
    settle_seconds: "{{ benchmark_settle_seconds }}"
  register: _benchmark_search
  run_once: true
"""

RETURN = """
order:
  type: dict
  returned: success
  description: The host settings to apply (C(overrides)), and the brokers to C(kill) first. Empty at the end.
"""
