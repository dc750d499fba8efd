"""Documents the action of the same name."""

DOCUMENTATION = """
module: tls_certificates
short_description: Install the CA's certificate and the host's own
description:
  - Signs a new certificate on the control machine if the plan says that the host needs one.
author: The brokerlab maintainers
options:
  host: {type: str, required: true, description: The host's name in the inventory.}
  plan: {type: dict, required: true, description: From M(brokerlab.kafka.cluster_plan).}
  inspections: {type: dict, required: true, description: Each host's M(brokerlab.kafka.cluster_inspect).}
  state_dir: {type: str, required: true, description: The lab's folder. It holds the CA that the lab made.}
"""

EXAMPLES = """
- name: Install the CA's certificate and the host's own
  brokerlab.kafka.tls_certificates:
    host: broker1
    plan: "{{ _cluster_plan }}"
    inspections: {broker1: "{{ _cluster_inspection }}"}
    state_dir: .brokerlab/staging
  become: true
"""

RETURN = """
diff: {type: list, returned: success, description: The files that differ. Secrets are masked.}
"""
