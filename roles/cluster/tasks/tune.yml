---
- name: Tune the cluster
  any_errors_fatal: true
  tags: [cluster]
  block:
    - name: Run the preflight checks
      ansible.builtin.import_role:
        name: brokerlab.kafka.preflight
        rolespec_validate: false
      vars:
        _preflight_installed: true

    - name: Try the JVM flags
      ansible.builtin.import_tasks: java.yml

    - name: Tune, configure and restart
      ansible.builtin.import_tasks: converge.yml
