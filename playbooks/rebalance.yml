---
# Finds the hot disks of a live cluster and writes a plan. It changes nothing without -e rebalance_apply=PLAN.
- name: Check the inventory
  hosts: localhost
  gather_facts: false
  tags: rebalance
  roles:
    - brokerlab.kafka.lab
  tasks:
    - name: Refuse an inventory that lists no brokers
      ansible.builtin.fail:
        msg: List the cluster's hosts in the group kafka_broker. A bootstrap address or a cloud is not enough.
      when: _lab.brokers == 0

- name: Rebalance the disks
  # Ansible warns about a group that the inventory lacks, and a cluster has only one kind of quorum.
  hosts: "{{ ['kafka_broker'] + ['kafka_controller', 'zookeeper'] | select('in', groups) | list }}"
  gather_facts: false
  tags: rebalance
  any_errors_fatal: true
  roles:
    - brokerlab.kafka.rebalance
