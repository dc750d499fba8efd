---
- name: Configure and start Prometheus
  brokerlab.kafka.prometheus_server:
    state: started
    lab: "{{ _lab.name }}"
    work_dir: "{{ _cluster_client.work_dir }}"
    systemd: "{{ _lab.kind != 'local' }}"
    program: "{{ prometheus_program }}"
    address: "{{ prometheus_address }}"
    port: "{{ prometheus_port }}"
    interval: "{{ prometheus_interval }}"
    retention: "{{ prometheus_retention_size }}"
  register: _prometheus_server
