---
- name: Deploy certificates
  any_errors_fatal: true
  tags: [tls]
  block:
    - name: Run the preflight checks
      ansible.builtin.import_role:
        name: brokerlab.kafka.preflight
        rolespec_validate: false

    - name: Install the certificates
      ansible.builtin.import_tasks: install.yml
