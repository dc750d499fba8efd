"""The options that many actions share."""


class ModuleDocFragment:
    DOCUMENTATION = """
options:
  lab: {type: dict, required: true, description: "The open lab, as M(brokerlab.kafka.lab_open) gives it."}
"""

    CLUSTER = """
options:
  cluster:
    type: dict
    required: true
    description: >-
      The running cluster, as the role C(cluster) or C(external) describes it. Each host of the play adds
      its own part, from its fact C(_cluster_host).
"""

    LIMITS = """
options:
  disk_reserve:
    type: raw
    required: true
    description: The space to leave free on each data disk, such as 2GiB.
  settle_seconds:
    type: raw
    required: true
    description: The longest wait for the last trial's deletes and dirty pages.
  warmup_limit:
    type: raw
    default: 0
    description: The longest wait for the JVMs to warm up. 0 turns it off.
"""

    VARIABLES = """
options:
  variables:
    type: dict
    required: true
    description: The variables that the example names, from P(brokerlab.kafka.lab_variables#lookup).
"""

    HOSTS = """
options:
  hosts:
    type: list
    elements: dict
    required: true
    description: Each host's result of M(brokerlab.kafka.host_access).
"""
