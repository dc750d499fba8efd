---
- name: Change a setting of ZooKeeper's alone
  ansible.builtin.import_playbook: ../../playbooks/tune.yml
  vars:
    cluster_overrides:
      zookeeper: {maxClientCnxns: 77}
