---
- name: Install the distribution's Prometheus
  when: _lab.kind != 'local' and prometheus_program == 'prometheus'
  block:
    - name: Gather the package manager's name
      ansible.builtin.setup:
        gather_subset: ["!all", "!min", pkg_mgr]

    # Debian would start a server of its own on our port, and a node exporter open to the network.
    - name: Install the Prometheus package
      ansible.builtin.package:
        name: prometheus
        install_recommends: false
        policy_rc_d: 101
        cache_valid_time: 86400
      when: ansible_facts.pkg_mgr == 'apt'
      register: _prometheus_apt

    - name: Disable the package's own service # noqa: no-handler
      ansible.builtin.systemd_service:
        name: prometheus
        enabled: false
      when: _prometheus_apt is changed

    - name: Start Prometheus
      ansible.builtin.import_tasks: start.yml

- name: Fail if there is no Prometheus
  ansible.builtin.fail:
    msg: >-
      {{ inventory_hostname }} has no {{ prometheus_program }}, and the lab installs it only over SSH with apt.
      Install it there, or set prometheus_program to its path.
  when: _prometheus_server.missing | default(true)
