---
- name: Configure Kafka
  when: "'kafka' in _cluster_mine.services"
  # Selecting one of those tags needs these tasks, and skipping one must not skip them.
  tags: [kafka, configure, "{{ ansible_run_tags | intersect(['restart', 'prometheus']) }}"]
  block:
    - name: Install the JMX exporter
      ansible.builtin.include_role:
        name: brokerlab.kafka.jmx_exporter
      when:
        - jmx_exporter_enabled | default(false) | bool or prometheus_enabled | default(false) | bool
        - "'kafka_broker' in group_names"

    # A running node keeps its files until its turn to restart.
    - name: Write Kafka's configuration and unit, and start it if it is stopped
      brokerlab.kafka.cluster_node:
        service: kafka
        template_dir: "{{ role_path }}/templates"
        host: "{{ inventory_hostname }}"
        plan: "{{ _cluster_plan }}"
        inspection: "{{ _cluster_inspection }}"
        java: "{{ _java_path }}"
        mounts: "{{ _disks_mounts | default([]) }}"
        added_flags: "{{ _jmx_exporter_flags | default([]) }}"
      become: "{{ _cluster_become }}"
      register: _kafka_node
