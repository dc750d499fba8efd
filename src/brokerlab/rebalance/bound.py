"""A load under which no placement of whole partitions brings the hottest mount."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

# The heaviest replicas, of which every placement is tried.
_TRIED = 10


def lower_bound(partitions: Sequence[tuple[float, float, int]], mounts: Sequence[int]) -> float:
    """`partitions` are (writes, the leader's reads from disk, replicas). `mounts` are counts, by broker."""
    if not partitions:
        return 0.0
    writes, reads, replicas = np.array(partitions, dtype=float).T
    copies = replicas.astype(int)
    leaders, followers = (writes + reads)[copies > 0], np.repeat(writes, np.maximum(copies - 1, 0))
    best = _spread(np.concatenate([leaders, followers]), sum(mounts))
    # A broker holds one replica of a partition at most, so the roomiest cannot relieve the others of all.
    fewest_first = sorted(mounts)
    for left_out in range(1, min(len(mounts), int(copies.max()))):
        rest = np.repeat(writes, np.maximum(copies - left_out, 0))
        best = max(best, _spread(rest, sum(fewest_first[:-left_out])))
    return best


def _spread(loads: NDArray[np.float64], mounts: int) -> float:
    """A lower bound for these replicas, if any may go on any mount."""
    heaviest_first = np.sort(loads[loads > 0])[::-1]
    if not heaviest_first.size:
        return 0.0
    totals = np.concatenate([[0.0], np.cumsum(heaviest_first)])
    # Of the n heaviest, the `fuller` mounts with most of them hold `held` at least: at best, the lightest.
    n = np.arange(1, heaviest_first.size + 1)
    fuller = (n - 1) % mounts + 1
    held = fuller * ((n - 1) // mounts + 1)
    counted = float(((totals[n] - totals[n - held]) / fuller).max())
    known = max(counted, float(totals[-1]) / mounts)
    return _best_placement(heaviest_first[:_TRIED].tolist(), mounts, known) if mounts < _TRIED else known


def _best_placement(loads: list[float], mounts: int, enough: float) -> float:
    """The hottest mount under the best placement, or `enough` if that is more."""
    best, on = sum(loads), [0.0] * mounts

    def place(number: int) -> None:
        nonlocal best
        if number == len(loads):
            best = max(on)
            return
        for before in sorted(set(on)):
            if best <= enough or max(before + loads[number], *on) >= best:
                return
            mount = on.index(before)
            on[mount] = before + loads[number]
            place(number + 1)
            on[mount] = before

    place(0)
    return max(best, enough)
