"""Programs running under the agents, and what they have printed so far."""

import contextlib
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Self

from brokerlab.errors import LabError
from brokerlab.kafka import clock
from brokerlab.kafka.fleet import Fleet
from brokerlab.results.model import Generator
from brokerlab.trials.programs import series
from brokerlab.trials.programs.series import Series
from brokerlab.trials.programs.tool import Count
from brokerlab.trials.readings import SECOND

_KEPT_LINES = 1000  # the stock tool's metrics come after its summary


@dataclass
class Process:
    agent: int
    argv: list[str]
    group: int | None = None  # None for a producer
    records: Series = field(default_factory=Series)
    cpu: Series = field(default_factory=Series)
    threads: dict[str, Series] = field(default_factory=dict)
    errors: int = 0
    output: deque[str] = field(default_factory=lambda: deque(maxlen=_KEPT_LINES))
    status: int | None = None
    cores: int = 1
    rss_bytes: int | None = None
    _began: int | None = None

    def take(self, report: dict[str, Any], count: Callable[[str], Count | None]) -> None:
        """Program.Report, in the agent."""
        for line in report["lines"]:
            time = line["at"]
            self.cpu.add(time, line["cpu_seconds"])
            if (totals := count(line["text"])) is None:
                self.output.append(line["text"])
                continue
            if totals.elapsed:
                began = time - round(totals.elapsed * SECOND)
                self._began = min(began, self._began or began)
                time += self._began - began
            self.records.add(time, totals.records)
            self.errors = totals.errors
        for thread, seconds in report["thread_seconds"].items():
            self.threads.setdefault(thread, Series()).add(report["at"], seconds)
        self.status, self.cores = report["status"], report["cores"]
        self.rss_bytes = report["rss_bytes"] or self.rss_bytes

    def last_words(self) -> str:
        said = [line for line in self.output if line.strip() and not line.startswith(("\t", "|"))]
        return " ".join(said[-4:])[-800:]


class Processes:
    """A context manager: they start on entry, and any that still run are killed on exit."""

    def __init__(
        self, fleet: Fleet, processes: Sequence[Process], count: Callable[[str], Count | None]
    ) -> None:
        self._fleet, self._count = fleet, count
        self._by_agent = [[each for each in processes if each.agent == n] for n in range(len(fleet.links))]

    def __enter__(self) -> Self:
        starts = [
            {"commands": [each.argv for each in own], "clock_offset": offset.us}
            for own, offset in zip(self._by_agent, self._fleet.offsets(), strict=True)
        ]
        for process in chain(*self._by_agent):
            # A quick program's first line may already count every record.
            process.records.add(clock.now_us(), 0)
        try:
            self._fleet.each("start_programs", starts)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for link in self._fleet.links:
            with contextlib.suppress(LabError):
                link.call("stop_programs", 10)

    def refresh(self) -> None:
        for own, reports in zip(self._by_agent, self._fleet.all("program_reports"), strict=True):
            for process, report in zip(own, reports, strict=True):
                process.take(report, self._count)

    def generators(self, start: int, end: int) -> list[Generator]:
        hosts = [link.host for link in self._fleet.links]
        return [
            _generator(host, own, start, end) for host, own in zip(hosts, self._by_agent, strict=True) if own
        ]


def _generator(host: str, own: Sequence[Process], start: int, end: int) -> Generator:
    # Threads are seen only now and then, so each one's share is taken between its own samples.
    spans = [
        (thread, max(start, thread.times[0]), min(end, thread.times[-1]))
        for process in own
        for thread in process.threads.values()
    ]
    shares = [
        series.between([thread], first, last) * SECOND / (last - first)
        for thread, first, last in spans
        if last - first > (end - start) / 2
    ]
    return Generator(
        host=host,
        cpu_seconds=series.between([each.cpu for each in own], start, end),
        cores=own[0].cores,
        busiest_thread=min(1.0, max(shares)) if shares else None,
        rss_bytes=sum(each.rss_bytes or 0 for each in own) or None,
    )
