---
# Takes lab_profile to a live cluster. With --check --diff it shows the plan and changes nothing.
- name: Open the inventory
  hosts: localhost
  gather_facts: false
  roles:
    - brokerlab.kafka.lab

- name: Roll a profile out
  hosts: kafka_broker:kafka_controller:zookeeper
  gather_facts: false
  any_errors_fatal: true
  roles:
    - brokerlab.kafka.rollout
