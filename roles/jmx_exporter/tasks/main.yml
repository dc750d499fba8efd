---
# The role kafka includes this one, and adds `_jmx_exporter_flags` to the broker's.
- name: Install the JMX exporter
  vars:
    _jmx_exporter_dir: "{{ _cluster_inspection.layout.install }}/addons/jmx-exporter"
  become: "{{ _cluster_become }}"
  block:
    - name: Download the exporter
      brokerlab.kafka.exporter_plan:
        folder: "{{ _jmx_exporter_dir }}"
        address: "{{ _cluster_plan.topology.sites[inventory_hostname].address }}"
        port: "{{ jmx_exporter_port }}"
        port_offset: "{{ 0 if _cluster_become else groups.kafka_broker.index(inventory_hostname) }}"
        rules_file: "{{ jmx_exporter_rules_file }}"
      register: _jmx_exporter_plan

    - name: Copy the exporter's jar
      ansible.builtin.copy:
        src: "{{ _jmx_exporter_plan.jar }}"
        dest: "{{ _jmx_exporter_dir }}/"
        mode: "0644"
        directory_mode: "0755"

    # The exporter reads the file again when it changes.
    - name: Write the exporter's rules
      ansible.builtin.copy:
        content: "{{ _jmx_exporter_plan.rules }}"
        dest: "{{ _jmx_exporter_dir }}/rules.yml"
        mode: "0644"
