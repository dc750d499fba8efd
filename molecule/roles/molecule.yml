---
# A user's own playbook, made of the single roles: Kafka 3.9 with TLS, a data disk and a unit override.
# Run by tests/cluster/test_molecule.py, or by hand as root: molecule test -s roles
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
        - --inventory=/var/tmp/brokerlab-hosts/molecule-roles/hosts.yml
  playbooks:
    create: ../shared/create.yml
    converge: converge.yml
    destroy: ../shared/destroy.yml
verifier:
  name: testinfra
  options:
    connection: ssh
    hosts: broker1
    ssh-config: /var/tmp/brokerlab-hosts/molecule-roles/ssh_config
    sudo: true
scenario:
  test_sequence:
    - create
    - converge
    - idempotence
    - verify
    - destroy
