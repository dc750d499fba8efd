---
- name: Record the failure
  brokerlab.kafka.lab_failed:
    lab: "{{ _lab }}"
  delegate_to: localhost
  run_once: true # noqa: run-once[task]

# One host's failure fails the others too, and they would stay out of the plays that clean up.
- name: Clear host errors, so that every host is cleaned up
  ansible.builtin.meta: clear_host_errors
