---
- name: Note the way in to each host
  brokerlab.kafka.production_host:
    units:
      kafka_broker: "{{ production_kafka_unit }}"
      kafka_controller: "{{ production_controller_unit }}"
      zookeeper: "{{ production_zookeeper_unit }}"
