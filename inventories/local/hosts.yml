---
# Three brokers and a load generator as processes on this machine: no root, loopback only, free ports.
all:
  vars:
    ansible_connection: local
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  children:
    kafka_broker:
      hosts:
        broker[1:3]:
    kafka_controller:
      hosts:
        broker[1:3]:
    # Used in place of kafka_controller when kafka_metadata_mode is zookeeper.
    zookeeper:
      hosts:
        broker1:
    load:
      hosts:
        load1:
