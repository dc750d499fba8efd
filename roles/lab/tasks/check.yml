---
- name: Check the suite and the profile
  brokerlab.kafka.lab_check:
    lab: "{{ _lab }}"
