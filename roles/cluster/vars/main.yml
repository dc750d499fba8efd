---
_cluster_config_dir: "{{ cluster_config_dir if _cluster_become else _lab_local_root ~ '/config' }}"
# The host's services that this playbook has configured so far, which the roles and the tags decide.
_cluster_configured: >-
  {{ (['zookeeper'] if _zookeeper_node.stale is defined else []) + (['kafka'] if _kafka_node.stale is defined else []) }}
# The inspection of the broker on which the admin agent starts.
_cluster_first_broker: "{{ hostvars[groups.kafka_broker[0]]._cluster_inspection }}"
