---
# Kafka 3.9 on an ensemble of three: two share the brokers' hosts, and one has a host and a disk of its own.
# Run by tests/cluster/test_molecule.py, or by hand as root: molecule test -s zookeeper
prerun: false
dependency:
  name: galaxy
  enabled: false
ansible:
  executor:
    backend: ansible-playbook
    args:
      ansible_playbook:
        - --diff
        - --inventory=/var/tmp/brokerlab-hosts/molecule-zookeeper/hosts.yml
  playbooks:
    create: ../shared/create.yml
    prepare: ../shared/prepare.yml
    converge: ../../playbooks/deploy.yml
    side_effect: retune.yml
    destroy: ../shared/destroy.yml
verifier:
  name: testinfra
  options:
    connection: ssh
    hosts: broker1,broker2,zk1
    ssh-config: /var/tmp/brokerlab-hosts/molecule-zookeeper/ssh_config
    sudo: true
scenario:
  test_sequence:
    - create
    - prepare
    - converge
    - idempotence
    - side_effect retune.yml
    - verify tests
    - side_effect ../../playbooks/destroy.yml
    - verify ../shared/tests
    - destroy
