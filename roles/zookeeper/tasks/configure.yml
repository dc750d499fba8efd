---
- name: Configure ZooKeeper
  when: "'zookeeper' in _cluster_mine.services"
  # `--tags restart` needs these tasks, and `--skip-tags restart` must not skip them.
  tags: [zookeeper, configure, "{{ ansible_run_tags | intersect(['restart']) }}"]
  block:
    # A running node keeps its files until its turn to restart.
    - name: Write ZooKeeper's configuration and unit, and start it if it is stopped
      brokerlab.kafka.cluster_node:
        service: zookeeper
        template_dir: "{{ role_path }}/templates"
        host: "{{ inventory_hostname }}"
        plan: "{{ _cluster_plan }}"
        inspection: "{{ _cluster_inspection }}"
        java: "{{ _java_path }}"
        mounts: "{{ _disks_mounts | default([]) }}"
      become: "{{ _cluster_become }}"
      register: _zookeeper_node
