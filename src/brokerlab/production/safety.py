"""Whether a cluster is well, and whether it can spare a node. Each rule gives sentences; none means yes."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from brokerlab.production.model import Node, Partition, View

_LISTED = 20


@dataclass(frozen=True)
class Waivers:
    """Outages that the user has accepted, because no order of restarts could avoid them."""

    topics: tuple[str, ...] = ()  # patterns, in which * stands for anything
    quorum: bool = False

    def cover(self, topic: str) -> bool:
        return any(fnmatchcase(topic, pattern) for pattern in self.topics)


def listed(names: Iterable[str]) -> str:
    names = list(names)
    rest = len(names) - _LISTED
    return ", ".join(names[:_LISTED]) + (f" and {rest} more" if rest > 0 else "")


def is_serving(node: Node, view: View) -> bool:
    status = view.statuses[node.name]
    if status is None or status.process is None or status.changing or status.recovering:
        return False
    return (not node.is_broker or node.id in view.brokers) and view.voters.get(node.name, True)


def ailments(nodes: Sequence[Node], view: View) -> list[str]:
    """Why the cluster is not wholly well."""
    found = _disturbances(nodes, view, but=None)
    if behind := [each.name for each in view.partitions if set(each.replicas) - set(each.isr)]:
        found.append(f"These partitions have a replica out of sync: {listed(behind)}.")
    return found


def restart_risks(node: Node, nodes: Sequence[Node], view: View, waivers: Waivers) -> list[str]:
    """Why `node` may not be restarted now."""
    status = view.statuses[node.name]
    if status is None:
        return [_absence(node, view)]
    if status.process is None:
        # Starting what is down takes nothing away, and may be the only way back to health.
        return []
    found = _disturbances(nodes, view, but=node)
    if status.recovering:
        found.append(_absence(node, view))
    if risky := [each.name for each in at_risk(node, nodes, view, waivers)]:
        found.append(
            f"Without {node.name}, these partitions would be offline or under min.insync.replicas: "
            f"{listed(risky)}."
        )
    others = sum(well for name, well in view.voters.items() if name != node.name)
    waived = waivers.quorum and others == len(view.voters.keys() - {node.name})
    if view.voters and others <= len(view.voters) // 2 and not waived:
        found.append(f"Without {node.name}, the quorum would have {others} of its {len(view.voters)} voters.")
    return found


def at_risk(node: Node, nodes: Sequence[Node], view: View, waivers: Waivers) -> list[Partition]:
    """The partitions that could not take writes at acks=all without `node`."""
    if not node.is_broker:
        return []
    # A broker that has just died stays in the in-sync sets until its session ends.
    dead = {each.id for each in nodes if each.is_broker and not is_serving(each, view)}
    left = view.brokers - dead - {node.id}
    risky = []
    for each in view.partitions:
        if node.id in each.isr and (remaining := len(left.intersection(each.isr))) < each.min_isr:
            unavoidable = remaining == len(each.replicas) - 1
            if not (unavoidable and waivers.cover(each.topic)):
                risky.append(each)
    return risky


def unavoidable_outages(
    restarting: Collection[Node], view: View, waivers: Waivers, default_min_isr: int = 0
) -> list[str]:
    """What these restarts would stop, even on a healthy cluster. `default_min_isr` is one yet to be set."""
    brokers = {node.id for node in restarting if node.is_broker}
    topics = {}
    for each in view.partitions:
        least = each.min_isr if each.own_min_isr else max(each.min_isr, default_min_isr)
        if len(each.replicas) <= least and brokers.intersection(each.replicas):
            topics[each.topic] = f"{each.topic} (replicas {len(each.replicas)}, min.insync.replicas {least})"
    found = []
    if fragile := [text for topic, text in sorted(topics.items()) if not waivers.cover(topic)]:
        found.append(
            f"These topics cannot spare a broker, and would refuse writes while it restarts: "
            f"{listed(fragile)}. Give them more replicas, or accept that in production_accept_unavailable."
        )
    if len(view.voters) < 3 and any(node.name in view.voters for node in restarting) and not waivers.quorum:
        found.append(
            f"A quorum of {len(view.voters)} has no majority while one of its voters restarts. "
            "Add voters, or accept that with production_accept_quorum_loss=true."
        )
    return found


def not_back(node: Node, view: View) -> list[str]:
    """Why a node that has been restarted is not yet doing all its work, leading aside."""
    if not is_serving(node, view):
        return [_absence(node, view)]
    own = [each for each in view.partitions if node.is_broker and node.id in each.replicas]
    if behind := [each.name for each in own if node.id not in each.isr]:
        return [f"{node.name} has not caught up on {listed(behind)}."]
    return []


def _disturbances(nodes: Sequence[Node], view: View, but: Node | None) -> list[str]:
    found = [_absence(node, view) for node in nodes if node != but and not is_serving(node, view)]
    known = {node.id for node in nodes if node.is_broker}
    holders = {broker for each in view.partitions for broker in each.replicas}
    found += [
        f"Broker {broker} holds replicas and is down." for broker in sorted(holders - known - view.brokers)
    ]
    strangers = view.voters.keys() - {node.name for node in nodes}
    found += [
        f"The quorum's {name} is not keeping up." for name in sorted(strangers) if not view.voters[name]
    ]
    found += [
        f"Broker {broker} has lost the log directory {path}."
        for broker, paths in sorted(view.failed_dirs.items())
        for path in paths
    ]
    if not view.has_controller:
        found.append("The cluster has no active controller.")
    if view.moving:
        found.append(f"These partitions are being reassigned: {listed(view.moving)}.")
    return found


def _absence(node: Node, view: View) -> str:
    status = view.statuses[node.name]
    if status is None:
        return f"The host of {node.name} cannot be reached."
    if status.recovering:
        return f"{node.name} is recovering its logs."
    if status.changing:
        return f"{node.name} is being stopped or started."
    if status.process is None:
        return f"{node.name} is down."
    if node.is_broker and node.id not in view.brokers:
        return f"{node.name} is running, but has not joined the cluster or does not answer."
    return f"{node.name} is not keeping up with the quorum."
