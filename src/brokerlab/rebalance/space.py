"""The disk space that moves need.

Kafka pauses a replica's retention and compaction while it changes directory. All that is written meanwhile
piles up twice: in the log that it leaves, and in the copy.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from brokerlab.inputs.units import show_size
from brokerlab.rebalance.plan import Step
from brokerlab.rebalance.record import Pace
from brokerlab.rebalance.snapshot import Partition, Place
from brokerlab.rebalance.target import Look

# `finishing` is of a move that would need a restart of its broker if it were cancelled.
Stage = Literal["starting", "copying", "finishing"]
# Kafka deletes the old log this long after a move: the default of file.delete.delay.ms.
_DELETE_SECONDS = 60
# A copy is stopped at this share of rebalance_min_free, so that a segment more or less does not stop it.
_RESERVE = 0.5


def growth(write: float, to_copy: float, throttle: float) -> float:
    """What a replica gains while its broker copies so many bytes. Live writes are on top of the throttle."""
    return write * (to_copy / throttle + _DELETE_SECONDS)


def growth_alone(partition: Partition, throttle: float) -> float:
    """In a batch of its own, which is what a move gets if there is no room for more."""
    return growth(partition.write, partition.size, throttle)


def room_to_grow(free: float, total: float, min_free: float) -> float:
    """On a mount that a replica leaves. One that is nearly full must still be able to give replicas up."""
    return max(free - _RESERVE * min_free * total, free / 2)


def shortages(steps: Sequence[Step], look: Look, pace: Pace, stage: Stage) -> Iterator[str]:
    """The mounts that would be too full before these steps end, given what is free and copied now."""
    incoming, growing = _needs(steps, look, pace)
    for each in look.log_dirs:
        place = Place(each.node_id, each.path)
        if each.usable_bytes is None or not each.total_bytes:
            continue
        takes, grows = incoming.pop(pace.mount(place), 0), growing.pop(pace.mount(place), 0)
        free, total = each.usable_bytes, each.total_bytes
        keep = pace.min_free * total * (1 if stage == "starting" else _RESERVE)
        left = free - takes
        if takes and left < keep:
            yield (
                f"{place} no longer has room for {show_size(takes)}: it has {show_size(free)} free, "
                f"and must keep {show_size(keep)}."
            )
        # Finishing is what frees this mount. Cancelling would leave it to grow until a restart.
        elif grows > (left if stage == "finishing" else room_to_grow(left, total, pace.min_free)):
            yield (
                f"{place} would grow by {show_size(grows)} while retention is paused for the replicas that "
                f"leave it, and has {show_size(free)} free."
            )


def to_copy_by_broker(steps: Sequence[Step], look: Look) -> Counter[int]:
    """Between each broker's own directories. Its moves share one throttle."""
    found: Counter[int] = Counter()
    for step in steps:
        for place in look.directory_moves(step):
            found[place.broker] += look.copies(step).left_for(place)
    return found


def _needs(steps: Sequence[Step], look: Look, pace: Pace) -> tuple[Counter[str], Counter[str]]:
    """By mount, the bytes yet to come in copies, and those yet to pile up in the logs that are copied."""
    incoming: Counter[str] = Counter()
    growing: Counter[str] = Counter()
    to_copy = to_copy_by_broker(steps, look)
    for step in steps:
        copies = look.copies(step)
        for place in step.copies:
            # A replica that has arrived may still be smaller than its peers, whose segments differ.
            if not (copies.holds(place) and look.is_in_sync(step, place.broker)):
                incoming[pace.mount(place)] += copies.left_for(place)
        for place in look.directory_moves(step):
            more = round(growth(pace.writes.get(step.name, 0), to_copy[place.broker], pace.throttle))
            incoming[pace.mount(place)] += more
            growing[pace.mount(Place(place.broker, copies.current[place.broker][0]))] += more
    return incoming, growing
