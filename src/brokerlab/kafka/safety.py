"""Whether a cluster is well, and whether it can spare a node. Each rule gives sentences; none means yes."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from brokerlab.kafka.view import Node, Partition, Status, View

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
    elif offline := [each.name for each in view.partitions if each.leader is None]:
        found.append(f"These partitions have no leader: {listed(offline)}.")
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
    return found + _starved(node, nodes, view, waivers) + _outvoted(node, view.voters, waivers)


def rollback_risks(node: Node, nodes: Sequence[Node], view: View, waivers: Waivers) -> list[str]:
    """Why `node` may not be restarted now, on the way back.

    A rollback is how a sick cluster gets well, so it cannot wait for every other node. It asks only what the
    cluster would lose with this one.
    """
    status = view.statuses[node.name]
    if status is not None and status.process is None:
        return []
    if status is None or status.recovering or status.changing:
        # To cut a log recovery short would only begin it anew.
        return [_absence(node, view)]
    found = []
    if not is_idle(node, view):
        passing = {
            name for name, each in view.statuses.items() if each and (each.changing or each.recovering)
        }
        found += [_absence(each, view) for each in nodes if each.name in passing]
        found += _upheavals(view)
        found += _starved(node, nodes, replace(view, partitions=_served_by(node, view)), waivers)
    # A ZooKeeper that is not serving has no vote. A KRaft voter that lags may still be making the majority.
    if "zookeeper" not in node.roles or view.voters.get(node.name, True):
        found += _outvoted(node, {name: _votes(name, view) for name in view.voters}, waivers)
    return found


def is_idle(node: Node, view: View) -> bool:
    """Whether no client depends on it: a broker in no in-sync set, or another node that is not serving."""
    return not _served_by(node, view) if node.is_broker else not is_serving(node, view)


def on_kafkas_word(view: View, doubted: Collection[str]) -> View:
    """With each node whose host cannot be reached taken to be as Kafka sees it, and `doubted` as absent."""
    statuses = {
        name: None if name in doubted else status or Status("unseen")
        for name, status in view.statuses.items()
    }
    return replace(view, statuses=statuses)


def without_stranded(node: Node, view: View) -> View:
    """Less the partitions on which `node` cannot catch up until another broker is back to lead them."""
    partitions = [
        each
        for each in view.partitions
        if each.leader in view.brokers or view.brokers.issuperset(set(each.replicas) - {node.id})
    ]
    return replace(view, partitions=partitions)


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


def _served_by(node: Node, view: View) -> list[Partition]:
    # The last member of an in-sync set stays in it when it drops out. That partition is offline already, and
    # only this broker's return mends it.
    answers = node.id in view.brokers
    return [each for each in view.partitions if node.id in each.isr and (answers or each.leader is not None)]


def _votes(name: str, view: View) -> bool:
    # The quorum takes a moment to miss a voter that has stopped. One outside the inventory has no status.
    status = view.statuses.get(name, Status("unseen"))
    return view.voters[name] and status is not None and status.process is not None and not status.changing


def _starved(node: Node, nodes: Sequence[Node], view: View, waivers: Waivers) -> list[str]:
    if risky := [each.name for each in at_risk(node, nodes, view, waivers)]:
        return [
            f"Without {node.name}, these partitions would be offline or under min.insync.replicas: "
            f"{listed(risky)}."
        ]
    return []


def _outvoted(node: Node, voters: Mapping[str, bool], waivers: Waivers) -> list[str]:
    others = sum(well for name, well in voters.items() if name != node.name)
    waived = waivers.quorum and others == len(voters.keys() - {node.name})
    if voters and others <= len(voters) // 2 and not waived:
        return [f"Without {node.name}, the quorum would have {others} of its {len(voters)} voters."]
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
    return found + _upheavals(view)


def _upheavals(view: View) -> list[str]:
    found = [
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
