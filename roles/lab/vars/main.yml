---
_lab: "{{ hostvars['localhost']['_lab_opened'] }}" # noqa: var-naming[no-role-prefix]

# Here since all of the cluster's roles depend on this one. They describe the task's host, or `_lab_delegate`.
_lab_host: "{{ _lab_delegate | default(inventory_hostname) }}"
_lab_is_node: "{{ hostvars[_lab_host].group_names | intersect(_lab_node_groups) | length > 0 }}"
_lab_node_groups: [kafka_broker, kafka_controller, zookeeper]
_lab_connection: "{{ hostvars[_lab_host].ansible_connection | default('ssh') }}"
# A local lab needs no root, and nor does the control machine when it is only a load host.
_cluster_become: >- # noqa: var-naming[no-role-prefix]
  {{ _lab.kind != 'local' and (_lab_is_node or _lab_connection not in ['local', 'ansible.builtin.local']) }}
# The folder that holds all of a host that has no root.
_lab_local_root: "{{ none if _cluster_become else (_lab.state_dir | realpath) ~ '/hosts/' ~ _lab_host }}"
_lab_hosts: "{{ (_lab_node_groups + ['load']) | select('in', groups) | map('extract', groups) | flatten | unique }}"
_lab_inspections: >-
  {{ dict(_lab_hosts | zip(_lab_hosts | map('extract', hostvars, '_cluster_inspection') | map('default', none))) }}
_cluster_mine: "{{ _cluster_plan.hosts[inventory_hostname] }}" # noqa: var-naming[no-role-prefix]
