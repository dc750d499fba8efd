---
- name: Give the hosts files of their owner's, and note how they are
  hosts: all
  gather_facts: false
  become: true
  tasks:
    - name: Take the snapshot
      ansible.builtin.shell: |
        mkdir /var/log/brokerlab
        echo "not the lab's" > /var/log/brokerlab/notes.txt
        ({{ lookup('ansible.builtin.file', 'snapshot.sh') }}) > /root/before.txt
      changed_when: true
