---
- name: Install the CA's certificate and the host's own
  brokerlab.kafka.tls_certificates:
    host: "{{ inventory_hostname }}"
    plan: "{{ _cluster_plan }}"
    inspections: "{{ _lab_inspections }}"
    state_dir: "{{ _lab.state_dir }}"
  become: "{{ _cluster_become }}"
  when: _cluster_plan.ca is not none
  tags: [tls]
