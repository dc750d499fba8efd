"""The course of a trial whose load other programs make."""

import time
from collections.abc import Callable, Sequence
from dataclasses import asdict

from brokerlab.kafka import clock
from brokerlab.results.model import Latency, Measurement
from brokerlab.trials import shares
from brokerlab.trials.agent_trial import AgentTrial, allowance
from brokerlab.trials.measurement import discount
from brokerlab.trials.programs import series
from brokerlab.trials.programs.processes import Process, Processes
from brokerlab.trials.programs.series import Series
from brokerlab.trials.programs.tool import Tool
from brokerlab.trials.readings import SECOND
from brokerlab.trials.topics import Topics, acknowledges
from brokerlab.trials.watch import Deadline, Phase, TrialFailed

_START_SECONDS = 120
# An idle rdkafka_performance prints only once a second.
_LAST_LINE_US = 1_200_000


def _total(processes: Sequence[Process]) -> int:
    return int(sum(each.records.last for each in processes))


def _counts(processes: Sequence[Process]) -> list[Series]:
    return [each.records for each in processes]


class ProgramTrial:
    def __init__(self, course: AgentTrial, tool: Tool, topics: Topics) -> None:
        self._course, self._tool, self._topics = course, tool, topics
        self._point, self._fleet, self._watch = course.point, course.fleet, course.watch
        self._writers = self._plan_writers()
        self._groups = self._plan_groups()
        self._readers = [each for group in self._groups for each in group]
        self._running = Processes(self._fleet, self._writers + self._readers, tool.count)

    def run(self) -> Measurement:
        self._set_up()
        backlog = sum(self._course.fill(self._topics))
        if backlog:
            self._watch.hooks.before_read()
        began = time.monotonic()
        with self._running:
            if backlog:
                start, end = self._read(backlog)
            else:
                start, end = self._write_timed() if self._point.records is None else self._write_counted()
        self._watch.load_seconds += time.monotonic() - began
        return self._measurement(start, end, backlog)

    def _plan_writers(self) -> list[Process]:
        point, launches = self._point, self._fleet.launches
        count, rate = shares.producers(point), shares.rate(point)
        quotas = [None] * count if point.records is None else shares.split(point.records, count)
        return [
            Process(
                number % len(launches),
                self._tool.producer(
                    launches[number % len(launches)], self._topics.names[0], quota, rate and rate / count
                ),
            )
            for number, quota in enumerate(quotas)
            if quota != 0
        ]

    def _plan_groups(self) -> list[list[Process]]:
        point, launches = self._point, self._fleet.launches
        ids = shares.group_ids(point, self._topics.name)

        def member(group: int, number: int) -> Process:
            agent = (len(self._writers) + group * point.consumers + number) % len(launches)
            own = range(number, point.partitions, point.consumers)
            argv = self._tool.consumer(
                launches[agent], self._topics.names[0], ids[group] if ids else None, own
            )
            return Process(agent, argv, group)

        return [[member(group, n) for n in range(point.consumers)] for group in range(shares.groups(point))]

    def _set_up(self) -> None:
        self._fleet.all("write_inputs", **asdict(self._tool.inputs()))
        if argv := self._tool.set_up():
            builds = [Process(agent, argv) for agent in range(len(self._fleet.links))]
            deadline = Deadline(_START_SECONDS, stall=_START_SECONDS)
            with Processes(self._fleet, builds, self._tool.count) as building:
                while any(each.status is None for each in builds) and not deadline.passed(0):
                    time.sleep(0.02)
                    building.refresh()
                    self._watch.see("prepare")
            if failed := next((each for each in builds if each.status != 0), None):
                raise TrialFailed(f"{self._host(failed)}: {failed.last_words() or 'the tool was not built.'}")

    def _write_timed(self) -> tuple[int, int]:
        point = self._point

        def all_moving() -> bool:
            return all(each.records.last for each in self._writers) and all(map(_total, self._groups))

        self._wait(all_moving, "warmup", Deadline(_START_SECONDS, stall=_START_SECONDS))
        start = clock.now_us() + round(point.warmup * SECOND)
        end = start + round((point.duration or 0) * SECOND)
        self._wait(lambda: clock.now_us() >= start, "warmup")
        self._wait(lambda: self._seen_past(end), "measure")
        return start, end

    def _write_counted(self) -> tuple[int, int]:
        seconds = allowance(
            self._point.records or 0, self._course.payloads.mean_size, shares.rate(self._point)
        )

        def all_done() -> bool:
            written = _total(self._writers)
            ended = all(each.status is not None for each in self._writers)
            return ended and all(_total(group) >= written for group in self._groups)

        self._wait(all_done, "measure", Deadline(_START_SECONDS + seconds))
        return series.whole_span(_counts(self._writers))

    def _read(self, backlog: int) -> tuple[int, int]:
        point = self._point
        self._wait(lambda: _total(self._readers) > 0, "join", Deadline(_START_SECONDS, stall=_START_SECONDS))
        seconds = allowance(backlog, self._course.payloads.mean_size, None)
        opened = series.busy_span(_counts(self._readers))[0]
        closes = None if point.records is not None else opened + round((point.duration or 0) * SECOND)

        def all_done() -> bool:
            emptied = all(_total(group) >= backlog for group in self._groups)
            return emptied or (closes is not None and self._seen_past(closes))

        self._wait(all_done, "measure", Deadline(seconds + (point.duration or 0)))
        start, end = series.busy_span(_counts(self._readers))
        return start, min(end, closes or end)

    def _seen_past(self, moment: int) -> bool:
        printed = all(
            each.records.times and each.records.times[-1] >= moment for each in self._writers + self._readers
        )
        return printed or clock.now_us() > moment + _LAST_LINE_US

    def _wait(self, done: Callable[[], bool], phase: Phase, deadline: Deadline | None = None) -> None:
        while True:
            self._running.refresh()
            written, read = _total(self._writers), _total(self._readers)
            for each in self._writers + self._readers:
                # A producer with a count exits by itself, and says by its status that some records failed.
                expected = self._point.records is not None and each.group is None and each.records.last
                finished = expected and (each.status == 0 or each.errors)
                if each.status is not None and not finished:
                    raise TrialFailed(
                        f"{self._host(each)}: the tool exited with {each.status}. {each.last_words()}"
                    )
                if each.errors and not written and not read:
                    raise TrialFailed(f"{self._host(each)}: every record failed. {each.last_words()}")
                refusals = () if written or read else filter(None, map(self._tool.refusal, each.output))
                if refusal := next(iter(refusals), None):
                    raise TrialFailed(f"{self._host(each)}: {refusal}")
            self._watch.see(phase, written, read)
            if done():
                return
            if deadline and (how := deadline.passed(written + read)):
                first = (self._writers + self._readers)[0]
                raise TrialFailed(f"The {self._point.driver} driver {how}. {first.last_words()}")
            time.sleep(0.2)

    def _measurement(self, start: int, end: int, backlog: int) -> Measurement:
        point, size = self._point, self._course.payloads.mean_size
        summary = self._tool.summary([each.output for each in self._writers])
        errors = sum(each.errors for each in self._writers + self._readers)
        asked = {
            "producer": point.producer if self._writers else {},
            "consumer": point.consumer if self._readers else {},
        }
        seen = Measurement(
            window_start=clock.unix_time(start),
            window_seconds=(end - start) / SECOND,
            load_seconds=0,
            offered_rate=shares.rate(point),
            producers=len(self._writers),
            errors=errors,
            error_kinds={"ReportedByTool": errors} if errors else {},
            log_records=backlog,
            compression_ratio=summary.compression_ratio,
            generators=self._running.generators(start, end),
            settings={section: own for section, own in asked.items() if own} | self._tool.settings(),
            notes=summary.notes,
        )
        if summary.reported_ms:
            seen.produce_latency = Latency(origin="send", reported_ms=summary.reported_ms)
        if point.warmup and (backlog or point.records is not None):
            seen.notes.append(
                "The tool starts cold for the records that it is timed on, so there was no warm-up."
            )
        if self._writers:
            written = _total(self._writers)
            seen.produced = series.flow(_counts(self._writers), start, end, size, written)
            seen.log_records = sum(self._topics.ends(written, acknowledges(point)))
            # A tool that was killed had records in flight, so the log may rightly hold more than it counted.
            in_log = seen.log_records if point.records is not None else min(written, seen.log_records)
            discount(seen, seen.produced, point, in_log)
        if self._readers:
            seen.consumed = series.flow(_counts(self._readers), start, end, size, _total(self._readers))
            seen.lag = [self._lag(time, backlog) for time in range(start + SECOND, end + 1, SECOND)]
        flow = seen.produced or seen.consumed
        if not flow or not flow.records:
            raise TrialFailed("The tool counted no record in the measured window.")
        return seen

    def _lag(self, time: int, backlog: int) -> int:
        written = backlog + sum(each.records.at(time) for each in self._writers)
        return max(
            0, round(written - min(sum(each.records.at(time) for each in group) for group in self._groups))
        )

    def _host(self, process: Process) -> str:
        return self._fleet.links[process.agent].host
