---
# Role `cluster` includes this one, and adds `_jmx_exporter_flags` to the broker's.
- name: Fetch the exporter
  brokerlab.kafka.exporter_plan:
    folder: "{{ _jmx_exporter_node.dir }}/jmx-exporter"
    address: "{{ _jmx_exporter_node.address }}"
    port: "{{ jmx_exporter_port }}"
    rules_file: "{{ jmx_exporter_rules_file }}"
    local: "{{ _lab.kind == 'local' }}"
  register: _jmx_exporter_plan

- name: Install the exporter
  become: "{{ _jmx_exporter_node.become }}"
  block:
    - name: Copy its jar
      ansible.builtin.copy:
        src: "{{ _jmx_exporter_plan.jar }}"
        dest: "{{ _jmx_exporter_node.dir }}/jmx-exporter/"
        mode: "0644"
        directory_mode: "0755"

    # The exporter reads the file again when it changes.
    - name: Write its rules
      ansible.builtin.copy:
        content: "{{ _jmx_exporter_plan.rules }}"
        dest: "{{ _jmx_exporter_node.dir }}/jmx-exporter/rules.yml"
        mode: "0644"
