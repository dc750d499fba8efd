---
# Takes the latest rollout back, whether it finished or not. With --check --diff it shows what that would change.
- name: Open the inventory
  hosts: localhost
  gather_facts: false
  roles:
    - brokerlab.kafka.lab

- name: Take a rollout back
  hosts: kafka_broker:kafka_controller:zookeeper
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Take the rollout back
      ansible.builtin.import_role:
        name: brokerlab.kafka.rollout
        tasks_from: back
