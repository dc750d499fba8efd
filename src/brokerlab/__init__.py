"""An Ansible-driven lab for Apache Kafka."""
