---
- name: Record SSH connection settings and unit names
  brokerlab.kafka.host_access:
    units:
      kafka_broker: "{{ production_kafka_unit }}"
      kafka_controller: "{{ production_controller_unit }}"
      zookeeper: "{{ production_zookeeper_unit }}"
  register: _production_access
  tags: always
