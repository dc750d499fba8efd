---
# Three combined KRaft brokers with two disks each, racks, TLS, the profile throughput and an outside client.
# Run by tests/cluster/test_molecule.py, or by hand as root: molecule test -s kraft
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
        - --inventory=/var/tmp/brokerlab-hosts/molecule-kraft/hosts.yml
  playbooks:
    create: ../shared/create.yml
    prepare: ../shared/prepare.yml
    converge: ../../playbooks/deploy.yml
    side_effect: forget.yml
    destroy: ../shared/destroy.yml
verifier:
  name: testinfra
  options:
    connection: ssh
    hosts: broker1,broker2,broker3
    ssh-config: /var/tmp/brokerlab-hosts/molecule-kraft/ssh_config
    sudo: true
scenario:
  test_sequence:
    - create
    - prepare
    - check
    - verify ../shared/tests
    - converge
    - side_effect forget.yml
    - idempotence
    - check
    - verify tests
    - side_effect ../../playbooks/destroy.yml
    - verify ../shared/tests
    - destroy
