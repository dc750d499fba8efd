---
# Converges a deployed cluster to lab_profile, restarting one node at a time where it must.
- name: Open the lab
  ansible.builtin.import_playbook: open.yml

- name: Tune the cluster
  hosts: kafka_broker:kafka_controller:zookeeper:load
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Converge the hosts to the profile
      ansible.builtin.import_role:
        name: brokerlab.kafka.cluster
        tasks_from: tune
