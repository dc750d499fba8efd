---
# The last play of every run.
- name: Report
  hosts: localhost:kafka_broker:kafka_controller:zookeeper:load
  gather_facts: false
  tasks:
    - name: Write the summary and the report
      brokerlab.kafka.lab_finish:
        lab: "{{ hostvars['localhost']['_lab_opened'] }}"
      run_once: true # noqa: run-once[task]
      when: not ansible_check_mode
