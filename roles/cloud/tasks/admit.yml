---
- name: Check the suite against the deadline and the spending limit
  brokerlab.kafka.cloud_admit:
    lab: "{{ _lab }}"
