"""A drill's timeline: a value for each second, by chart and line."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate

from brokerlab.drills.checked import Errors, Second, Seen
from brokerlab.drills.figures import between
from brokerlab.drills.observer import History
from brokerlab.results import histogram

Lines = dict[str, list[float | None]]

_US = 1_000_000


def of_clients(seen: Sequence[Seen], seconds: range) -> dict[str, Lines]:
    """`seconds` are on the lab's clock."""
    acknowledged, ack_p99 = _flow(
        (s for agent in seen for each in agent.producers for s in each.seconds), seconds
    )
    delivered, p99 = _flow((each for agent in seen for each in agent.delivered), seconds)
    behind = accumulate(one - other for one, other in zip(acknowledged, delivered, strict=True))
    return {
        "throughput": {"acknowledged": [*acknowledged], "delivered": [*delivered]},
        "latency": {"to the acknowledgement": ack_p99, "to the consumer": p99},
        "errors": {
            "producers": _errors([agent.producer_errors for agent in seen], seconds),
            "consumers": _errors([agent.consumer_errors for agent in seen], seconds),
        },
        "lag": {"acknowledged, not delivered": [max(0, records) for records in behind]},
    }


def of_cluster(history: History, seconds: range, brokers: Mapping[int, str]) -> dict[str, Lines]:
    """Leaders at the end of each second, and the ISR at its worst in it."""
    leaders: Lines = {name: [] for name in brokers.values()}
    isr: Lines = {"a replica out of sync": [], "no leader": []}
    for second in seconds:
        views = [view for _, view in between(history, second * _US, (second + 1) * _US - 1)]
        last, known = views[-1] if views else None, [view for view in views if view]
        for node, name in brokers.items():
            leaders[name].append(sum(each.leader == node for each in last) if last else None)
        isr["a replica out of sync"].append(
            max((sum(not each.is_full for each in view) for view in known), default=None)
        )
        isr["no leader"].append(max((sum(each.leader < 0 for each in view) for view in known), default=None))
    return {"leaders": leaders, "isr": isr}


def _flow(found: Iterable[Second], seconds: range) -> tuple[list[int], list[float | None]]:
    """Records in each second, and their p99 in milliseconds."""
    encoded = defaultdict(list)
    for each in found:
        encoded[each.second].append(each.histogram)
    merged = [histogram.merge(map(histogram.decode, encoded[second])) for second in seconds]
    return [each.total for each in merged], [each.percentiles_ms().get("p99") for each in merged]


def _errors(found: Sequence[Errors], seconds: range) -> list[float | None]:
    return [sum(each.seconds.get(second, 0) for each in found) for second in seconds]
