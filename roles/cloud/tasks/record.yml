---
- name: Record the prices in the run
  brokerlab.kafka.cloud_record:
    lab: "{{ _lab }}"
