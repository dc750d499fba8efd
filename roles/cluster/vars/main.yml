---
_cluster_is_node: "{{ group_names | intersect(['kafka_broker', 'kafka_controller', 'zookeeper']) | length > 0 }}"
_cluster_is_local: >-
  {{ hostvars[inventory_hostname].ansible_connection | default('ssh') in ['local', 'ansible.builtin.local'] }}
# A local lab needs no root, and nor does the control machine when it is only a load host.
_cluster_become: "{{ _lab.kind != 'local' and (_cluster_is_node or not _cluster_is_local) }}"
_cluster_local_data_dir: "{{ _lab.state_dir | realpath }}/hosts/{{ inventory_hostname }}/data"
_cluster_mine: "{{ _cluster_plan.hosts[inventory_hostname] }}"
# The inventory's own tuning_apply: false is honoured.
_cluster_tunes: >-
  {{ _cluster_become and 'kafka_broker' in group_names
     and hostvars[inventory_hostname].tuning_apply | default(true) | bool }}
