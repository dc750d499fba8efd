---
- name: Give the load hosts the cluster's client settings
  brokerlab.kafka.external_client:
    lab: "{{ _lab }}"
    state: present
