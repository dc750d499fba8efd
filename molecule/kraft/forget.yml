---
- name: Become another control machine, which has none of the lab's state
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Delete the lab's state, with its CA
      ansible.builtin.file:
        path: /var/tmp/brokerlab-hosts/molecule-kraft/.brokerlab
        state: absent
      register: deleted
      failed_when: deleted is not changed
