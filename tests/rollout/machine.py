"""One machine of a simulated cluster, and whether that cluster can bear its restart."""

import functools
from dataclasses import dataclass, field

from brokerlab.kafka import properties
from brokerlab.kafka.view import Node

CONFIG = "/etc/bus/node.cfg"
# The phases that a machine does not leave by itself. One that is stuck is alive, but its broker has dropped
# out of the cluster while its controller still votes. One that is frozen does not vote either.
SETTLED = ("up", "down", "stuck", "frozen")

_parse = functools.cache(properties.parse)


@dataclass
class Machine:
    node: Node
    files: dict
    dynamic: dict = field(default_factory=dict)
    ignores_dynamic: bool = False  # as Kafka does, once it has started with a pool too far from its file's
    swappiness: str = "60"
    nofile: int = 1000
    stash: dict = field(default_factory=dict)
    loaded: dict = field(default_factory=dict)  # the files as the process read them
    life: int = 0
    # up, then stopping, starting, recovering, syncing, up; or another of SETTLED
    phase: str = "up"
    until: float = 0
    restarts: int = 0
    reachable: bool = True  # its host, over SSH
    deaf: bool = False  # it serves the clients that it has, and refuses new connections
    broken: bool = False  # it dies on starting, whatever its files

    @property
    def static(self):
        return _parse(self.loaded[CONFIG])


def check_restart(site, machine):
    """By the machines as they are, not by anything that the code under test was told."""
    node, others = machine.node, [m for m in site.machines.values() if m is not machine]
    assert not site.blind
    if not site.going_back:
        assert [m.node.name for m in others if m.phase != "up"] == []
        assert machine.phase in ("up", "syncing"), f"{node.name} was restarted while {machine.phase}"
        assert not site.moving
        return
    assert machine.phase not in ("stopping", "recovering"), f"{node.name} was {machine.phase}"
    if node in site.voters and site._votes(node):
        votes = sum(site._votes(each) for each in site.voters if each != node)
        assert votes > len(site.voters) // 2, f"{node.name} took the quorum's majority with it"
    if machine.phase == "up":
        up = site._ids("up")
        working = not node.is_broker
        for (_, least), isr in zip(site.placement, site._in_sync(), strict=True):
            if node.is_broker and node.id in isr:
                working = True
                assert len(up.intersection(isr)) > least, f"{node.name} took {isr} under {least}"
        if working:
            passing = ("stopping", "starting", "recovering")
            assert [m.node.name for m in others if m.reachable and m.phase in passing] == []
            assert not site.moving
