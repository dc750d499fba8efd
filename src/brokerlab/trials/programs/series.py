"""Cutting a window out of the running totals that programs print."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from brokerlab.results.model import Flow
from brokerlab.trials.readings import SECOND


@dataclass
class Series:
    """A total that grows from zero, and when it was seen, in microseconds of the lab's clock."""

    times: list[int] = field(default_factory=list)
    totals: list[float] = field(default_factory=list)

    def add(self, time: int, total: float) -> None:
        self.times.append(max(time, self.times[-1]) if self.times else time)
        self.totals.append(total)

    @property
    def last(self) -> float:
        return self.totals[-1] if self.totals else 0

    def at(self, time: int) -> float:
        after = bisect_right(self.times, time)
        if after == 0 or after == len(self.times):
            return self.last if after else 0
        share = (time - self.times[after - 1]) / (self.times[after] - self.times[after - 1])
        return self.totals[after - 1] + share * (self.totals[after] - self.totals[after - 1])

    def rise(self) -> tuple[int, int]:
        """The indexes of the first sample above zero, and of the first at the final total."""
        return bisect_right(self.totals, 0), self.totals.index(self.last)


def whole_span(all_series: Sequence[Series]) -> tuple[int, int]:
    """From the last sample before any record, to the first with every record."""
    moved = [(each, *each.rise()) for each in all_series if each.last]
    start = min(each.times[first - 1] for each, first, _ in moved)
    return start, max(each.times[final] for each, _, final in moved)


def busy_span(all_series: Sequence[Series]) -> tuple[int, int]:
    """From the first sample with a record to the last before the end, or the whole span if that is nothing.

    A consumer may sit in a poll for a second before it prints either end, and that must not dilute its rate.
    """
    moved = [(each, *each.rise()) for each in all_series if each.last]
    start = min(each.times[first] for each, first, _ in moved)
    # Of several samples at the total before the last, the first: after it the program stood idle.
    ends = [each.times[each.totals.index(each.totals[final - 1])] for each, _, final in moved]
    end = max(ends)
    return (start, end) if between(all_series, start, end) > 0 else whole_span(all_series)


def between(all_series: Sequence[Series], start: int, end: int) -> float:
    return sum(each.at(end) - each.at(start) for each in all_series)


def flow(all_series: Sequence[Series], start: int, end: int, size: float, total: int | None) -> Flow:
    records = round(between(all_series, start, end))
    edges = [round(between(all_series, start, time)) for time in range(start, end + 1, SECOND)]
    return Flow(
        records=records,
        bytes=round(records * size),
        seconds=(end - start) / SECOND,
        per_second=[after - before for before, after in pairwise(edges)],
        total_records=total,
    )
