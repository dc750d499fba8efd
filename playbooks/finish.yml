---
# The last play of every run.
- name: Report
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Write the summary and the report
      brokerlab.kafka.lab_finish:
        lab: "{{ _lab_opened }}"
      when: not ansible_check_mode
