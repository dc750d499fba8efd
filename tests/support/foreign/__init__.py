"""A Kafka cluster on the test hosts that owes nothing to the lab: its own paths, user, units and scripts.

    with foreign.start("kraft") as cluster, cluster.load() as load, cluster.outages() as outages:
        ...
    assert load.result == ...

`kraft` is three combined nodes with SASL over TLS. `dedicated` is three brokers whose SASL login is in a JAAS
file, each beside a controller with a unit of its own. `zookeeper` is three plaintext brokers, whose units
each require a ZooKeeper on the same host. None opens a JMX port.
"""

from tests.support.foreign.cluster import Foreign, start

__all__ = ["Foreign", "start"]
