---
_cluster_config_dir: "{{ cluster_config_dir if _cluster_become else _lab_local_root ~ '/config' }}"
# The host's services that this playbook has configured so far, which the roles and the tags decide.
_cluster_configured: >-
  {{ (['zookeeper'] if _zookeeper_node.stale is defined else []) + (['kafka'] if _kafka_node.stale is defined else []) }}
