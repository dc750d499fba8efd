---
# The control machine uses the lab's own JDK, which needs no root.
_java_become: "{{ hostvars[inventory_hostname].ansible_connection | default('ssh') not in _java_local_connections }}"
_java_local_connections: [local, ansible.builtin.local]
