---
- name: Remove the lab's Prometheus
  brokerlab.kafka.prometheus_server:
    state: absent
    lab: "{{ _lab.name }}"
    work_dir: "{{ _prometheus_work_dir }}"
    systemd: "{{ _lab.kind != 'local' }}"
  become: "{{ _lab.kind != 'local' }}"
  when: inventory_hostname == prometheus_host
