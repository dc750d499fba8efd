DOCUMENTATION = """
module: benchmark_trials
short_description: Run one stage's trials
description:
  - Runs the trials from the control machine, and appends each to the run's folder. Ansible stays idle
    meanwhile.
author: The brokerlab maintainers
extends_documentation_fragment:
  [brokerlab.kafka.lab, brokerlab.kafka.lab.cluster, brokerlab.kafka.lab.limits]
options:
  stage: {type: int, required: true, description: The stage's index.}
"""

EXAMPLES = """
- name: Run the trials
  brokerlab.kafka.benchmark_trials:
    lab: "{{ _lab }}"
    cluster: "{{ _cluster }}"
    stage: "{{ _benchmark_stage.index }}"
    disk_reserve: "{{ benchmark_disk_reserve }}"
    settle_seconds: "{{ benchmark_settle_seconds }}"
    warmup_limit: "{{ benchmark_warmup_limit }}"
  run_once: true
"""

RETURN = """
msg: {type: str, returned: failure, description: "What went wrong, and what to do."}
"""
