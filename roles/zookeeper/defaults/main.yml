---
zookeeper_chroot: /kafka
zookeeper_heap_mib: 512
zookeeper_client_port: 2181
zookeeper_peer_port: 2888
zookeeper_election_port: 3888
