"""Loads, steps and plans as people read them."""

import textwrap
from collections import Counter
from collections.abc import Sequence

from brokerlab import formatting
from brokerlab.formatting import count, listed
from brokerlab.inputs.units import show_size
from brokerlab.rebalance.plan import KINDS, Step, bytes_to_copy
from brokerlab.rebalance.snapshot import Snapshot

NOUNS = {
    "leader": "leader change",
    "directory": "directory move",
    "broker": "broker move",
    "new": "new partition",
}


def rate(bytes_per_second: float) -> str:
    return f"{show_size(bytes_per_second)}/s"


def days(seconds: float) -> str:
    return count(round(seconds / 86400), "day")


def retention(milliseconds: int) -> str:
    if milliseconds < 0:
        return "for ever"
    units = (("d", 86_400_000), ("h", 3_600_000), ("min", 60_000), ("s", 1000), ("ms", 1))
    return next(f"{milliseconds // size}{unit}" for unit, size in units if not milliseconds % size)


def step(each: Step) -> str:
    """What changes, without the partition's name."""
    if not each.before:
        return f"new on {', '.join(map(str, each.after))}"
    left = [place for place in each.before if place not in each.after]
    parts = []
    for copy in sorted(each.copies, key=lambda place: place.broker in each.joining):
        source = next((place for place in left if place.broker == copy.broker), left[0])
        left.remove(source)
        parts.append(f"{source} to {copy}")
    if each.elect:
        parts.append(f"broker {each.after[0].broker} leads")
    return "; ".join(parts) or "a new order of replicas"


def steps(some: Sequence[Step]) -> str:
    """Such as "1 leader change and 2 directory moves"."""
    kinds = Counter(each.kind for each in some)
    return listed(count(kinds[kind], NOUNS[kind]) for kind in KINDS if kinds[kind]) or "no steps"


def verdict(
    snapshot: Snapshot, some: Sequence[Step], predicted: Sequence[float], target: float, tolerance: float = 0
) -> str:
    now, then = max(snapshot.loads), max(predicted)
    if now <= target:
        level = f"Nothing to move: the hottest mount takes {rate(now)}, and the target is {rate(target)}."
        if snapshot.lower_bound > max(snapshot.mean_load, now / 2):
            return f"{level} One replica alone takes {rate(snapshot.lower_bound)}, wherever it is."
        return level
    bound = snapshot.whole_partition_bound
    ending = f"No placement of whole partitions beats {rate(bound)}."
    if then > max(target, bound * (1 + tolerance)) * 1.000001:
        goal = f"to the target of {rate(target)}" if bound <= target else "nearer to that"
        ending += (
            f" The planner found no way {goal} with whole partitions, within the racks, free space, "
            "exclusions and budget."
        )
    if not some:
        return f"No steps. The hottest mount takes {rate(now)}. {ending}"
    return (
        f"{steps(some)}, copying {show_size(bytes_to_copy(snapshot, some))}, would take the hottest mount "
        f"from {rate(now)} to {rate(then)}. {ending}"
    )


def table(rows: Sequence[Sequence[str]]) -> str:
    """The first column to the left, and the others to the right."""
    return textwrap.indent(formatting.table(rows[0], rows[1:], right=range(1, len(rows[0]))), "  ")
