"""The waves of a rollout, and which node goes next."""

import math
from collections.abc import Mapping, Sequence

from brokerlab.kafka.restart_gate import next_to_restart
from brokerlab.kafka.view import Node, View
from brokerlab.rollout.model import Reading, Wave


def waves(pending: Sequence[Node], percentages: Sequence[float], cluster_wide: bool) -> list[Wave]:
    """One broker, then the others in growing shares, then the nodes that are not brokers."""
    brokers = sum(node.is_broker for node in pending)
    found = [Wave(name="canary", kind="brokers", size=1)] if brokers else []
    for share in [*percentages, 100]:
        reached = math.ceil(round(brokers * share / 100, 9))
        if (size := reached - sum(wave.size for wave in found)) > 0:
            # Named for the share that it truly reaches, and 100% only when that is all.
            percent = min(round(100 * reached / brokers), 100 if reached == brokers else 99)
            found.append(Wave(name=f"{percent}%", kind="brokers", size=size))
    if len(pending) > brokers:
        found.append(Wave(name="quorum", kind="quorum", size=len(pending) - brokers))
    if cluster_wide:
        found.append(Wave(name="cluster-wide", kind="cluster"))
    return found


def next_node(
    waiting: Sequence[Node], changed: Sequence[Node], view: View, traffic: Mapping[str, Reading]
) -> Node:
    return next_to_restart(
        waiting, changed, view.leaders, {name: each.requests for name, each in traffic.items()}
    )


def next_to_undo(changed: Sequence[Node], view: View, unwell: Sequence[Node]) -> Node:
    """The latest first, and leaders last. But until one that is unwell is back, no other may restart."""
    return min(reversed(changed), key=lambda node: (node not in unwell, node.name in view.leaders))
