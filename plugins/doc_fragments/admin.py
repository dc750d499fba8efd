class ModuleDocFragment:
    DOCUMENTATION = """
options:
  config_dir: {type: str, required: true, description: The configuration folder of the task's host.}
  health_timeout: {type: float, required: true, description: Seconds to wait for a healthy cluster.}
notes:
  - Kafka is asked through the admin agent, a small JVM that is built on the control machine and copied to the
    task's host on first use. That needs C(ansible_connection) to be C(local), or C(ssh) with a key.
"""
