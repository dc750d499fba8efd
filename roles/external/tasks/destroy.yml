---
- name: Remove the agent and the credentials from the load hosts
  brokerlab.kafka.external_client:
    lab: "{{ _lab }}"
    state: absent
