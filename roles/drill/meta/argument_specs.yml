---
argument_specs:
  # Not under `main`: the first task checks these once, where Ansible would for every host.
  choices:
    short_description: Break the lab's cluster under load, and account for every record
    description: >-
      The playbook `drill` runs it, on a cluster that the lab has deployed. See [drills](../../docs/drills.md).
    options:
      lab_drill:
        type: raw
        description: >-
          The drill to run, as a shipped name or a path; a list of those; or `all`, for every shipped drill
          that the cluster can run.
      drill_recovery_timeout:
        type: raw
        description: The longest wait, in seconds, for a full ISR or for balanced leaders.
