"""Relating the agents' clocks to the lab's, which is this machine's monotonic clock in microseconds."""

import time
from collections.abc import Iterable
from dataclasses import dataclass

from brokerlab.remote.link import Link

_PINGS = range(3, 20)
_PING_BUDGET_US = 50_000


def now_us() -> int:
    return time.monotonic_ns() // 1000


def unix_time(lab_us: int) -> float:
    return time.time() + (lab_us - now_us()) / 1e6


@dataclass(frozen=True)
class Offset:
    """What to add to an agent's clock to get another. The truth is within `error_us` of it."""

    us: int
    error_us: float


def narrowest(bounds: Iterable[tuple[int, int]]) -> Offset:
    """The offset that lies within every (lowest, highest) pair.

    No assumption is made that the way there is as long as the way back. If a clock was adjusted meanwhile
    the bounds cross, and the error is then the size of the disagreement.
    """
    lows, highs = zip(*bounds, strict=True)
    low, high = max(lows), min(highs)
    return Offset((low + high) // 2, abs(high - low) / 2 + 1)


def measure(link: Link) -> Offset:
    """From the agent's clock to the lab's: the agent read its clock between our asking and hearing."""
    bounds: list[tuple[int, int]] = []
    began = now_us()
    while len(bounds) < _PINGS.start or (len(bounds) < _PINGS.stop and now_us() - began < _PING_BUDGET_US):
        asked = now_us()
        theirs = link.call("clock")
        bounds.append((asked - theirs, now_us() - theirs))
    return narrowest(bounds)


def through(anchor: Offset, to_reference: list[Offset]) -> list[Offset]:
    """Offsets to the lab's clock, from all agents' offsets to another clock and the first's to the lab's.

    The errors are those that can part one agent from another; the anchor's moves them all alike.
    """
    return [Offset(anchor.us + each.us - to_reference[0].us, each.error_us) for each in to_reference]


def error_between(before: list[Offset], after: list[Offset]) -> float:
    """How far apart any two agents' corrected clocks can have been, given offsets from around a trial."""
    if len(before) < 2:
        return 0.0
    # A drift that all share, such as the reference clock's own, does not part them.
    shifts = [late.us - early.us for early, late in zip(before, after, strict=True)]
    at_start, at_end = (sum(sorted(offset.error_us for offset in each)[-2:]) for each in (before, after))
    return max(at_start, at_end + max(shifts) - min(shifts))
