---
- name: Become another control machine, which lacks the lab's CA
  hosts: localhost
  gather_facts: false
  roles:
    - brokerlab.kafka.lab
  tasks:
    - name: Delete the CA, the only state that a deploy keeps off the hosts
      ansible.builtin.file:
        path: "{{ _lab.state_dir }}/tls"
        state: absent
      register: deleted
      failed_when: deleted is not changed
