"""What the disks and the network can do, and which host is slower than its peers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from brokerlab import formatting as fmt
from brokerlab.results.model import Baseline

# Disks and links of one kind commonly differ by a tenth from one test to the next.
_SLOWER_BY = 0.25
# Round trips and syncs of a fraction of a millisecond double by chance, and it matters to nobody.
_LEAST_DELAY_MS = 1.0


@dataclass(frozen=True)
class Straggler:
    baseline: Baseline
    peers: float  # the median of the same test elsewhere

    def __str__(self) -> str:
        row = self.baseline
        return (
            f"{row.host} is slower than its peers in {row.tool} {row.test.replace('_', ' ')} "
            f"({row.target}): {fmt.number(row.value)} {row.unit} against {fmt.number(self.peers)}."
        )


def by_test(baselines: Sequence[Baseline]) -> dict[tuple[str, str, str], list[Baseline]]:
    """By tool, test and unit."""
    tests: dict[tuple[str, str, str], list[Baseline]] = defaultdict(list)
    for row in baselines:
        tests[row.tool, row.test, row.unit].append(row)
    return tests


def stragglers(baselines: Sequence[Baseline]) -> list[Straggler]:
    """The figures that are at least a quarter worse than the median of the other hosts'."""
    found = []
    for rows in by_test(baselines).values():
        for row in rows:
            others = [other.value for other in rows if other.host != row.host and other.value is not None]
            if row.value is None or not others:
                continue
            peers = median(others)
            if row.unit == "ms":
                slow = peers < row.value * (1 - _SLOWER_BY) and row.value - peers >= _LEAST_DELAY_MS
            else:
                slow = row.value < peers * (1 - _SLOWER_BY)
            if slow:
                found.append(Straggler(row, peers))
    return found


def disk_speeds(baselines: Sequence[Baseline], test: str) -> dict[str, list[float]]:
    """By host, the sequential MB/s of each data directory: the best that any tool got from it."""
    best: dict[str, dict[str, float]] = defaultdict(dict)
    for row in baselines:
        if row.test == test and row.unit == "MB/s" and row.value:
            best[row.host][row.target] = max(row.value, best[row.host].get(row.target, 0))
    return {host: sorted(speeds.values(), reverse=True) for host, speeds in best.items()}


def link_speeds(baselines: Sequence[Baseline]) -> dict[str, float]:
    """By host, the most MB/s that it sent or took. A slower test was held back by the other end."""
    best: dict[str, float] = defaultdict(float)
    for row in baselines:
        if row.test == "throughput" and row.value:
            for host in (row.host, row.target):
                best[host] = max(best[host], row.value)
    return dict(best)
