---
- name: Install the CA's certificate and the host's own
  brokerlab.kafka.tls_certificates:
  become: "{{ _cluster_become }}"
