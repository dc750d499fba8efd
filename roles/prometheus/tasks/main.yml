---
- name: Check prometheus_host
  ansible.builtin.fail:
    msg: prometheus_host in the inventory is {{ prometheus_host }}. Name one of the lab's hosts.
  when: prometheus_host not in ansible_play_hosts_all
  tags: prometheus

- name: Run Prometheus
  when: inventory_hostname == prometheus_host
  become: "{{ _lab.kind != 'local' }}"
  tags: prometheus
  block:
    - name: Start Prometheus, if it is installed
      ansible.builtin.import_tasks: start.yml

    - name: Install and start Prometheus
      ansible.builtin.include_tasks: install.yml
      when: _prometheus_server.missing and not ansible_check_mode

    - name: Show Prometheus's address
      ansible.builtin.debug:
        msg: Prometheus listens at {{ _prometheus_server.url }} on {{ inventory_hostname }}.
      when: not ansible_check_mode
