---
# Breaks a cluster that the lab has deployed, under load, and leaves it up and healthy.
- name: Open the lab
  ansible.builtin.import_playbook: open.yml

- name: Check the inputs
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check the drills
      ansible.builtin.import_role:
        name: brokerlab.kafka.drill
        tasks_from: check

- name: Plan the drills
  hosts: kafka_broker:kafka_controller:zookeeper:load
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Fit the drills to the cluster
      ansible.builtin.include_role:
        name: brokerlab.kafka.drill
        tasks_from: plan
      when: not ansible_check_mode

- name: Begin a run
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Begin a run
      ansible.builtin.import_role:
        name: brokerlab.kafka.drill
        tasks_from: begin
      when: not ansible_check_mode

- name: Drill
  hosts: kafka_broker:kafka_controller:zookeeper:load
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Break the cluster
      when: not ansible_check_mode
      block:
        - name: Run the drills
          ansible.builtin.include_role:
            name: brokerlab.kafka.drill
      rescue:
        - name: Go on to fetch and tidy
          ansible.builtin.import_role:
            name: brokerlab.kafka.lab
            tasks_from: failed

- name: Fetch the logs, and put the cluster's own settings back
  ansible.builtin.import_playbook: fetch.yml
  when: not ansible_check_mode

- name: Report
  ansible.builtin.import_playbook: finish.yml
