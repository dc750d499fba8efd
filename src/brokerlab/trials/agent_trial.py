"""The course of a trial whose load the agents make themselves: fill, warm up, measure, drain."""

import math
from dataclasses import dataclass

from brokerlab.kafka import clock
from brokerlab.kafka.fleet import Fleet
from brokerlab.results.model import Measurement
from brokerlab.suite.model import Point
from brokerlab.suite.payloads import Payloads
from brokerlab.trials import shares
from brokerlab.trials.clocks import Clocks
from brokerlab.trials.job import Job
from brokerlab.trials.measurement import Outcome, measurement
from brokerlab.trials.readings import NEVER, SECOND, Pass
from brokerlab.trials.topics import Topics, acknowledges
from brokerlab.trials.watch import TrialFailed, Watch

# How long consumers may go on after a timed window, to time the records that were due in it.
_CATCH_UP_US = 10 * SECOND
_SHAPING = ("batch.size", "compression.type", "linger.ms", "max.request.size")
# Slower than this, a trial sized by count is taken to be stuck.
_SLOWEST_BYTES_PER_S, _SLOWEST_RECORDS_PER_S = 200_000, 500


def allowance(records: int, size: float, rate: float | None) -> float:
    """The seconds after which writing or reading so many records has failed."""
    slowest = records * size / _SLOWEST_BYTES_PER_S + records / _SLOWEST_RECORDS_PER_S
    return 60 + slowest + (records / rate if rate else 0)


def _after(start: int, seconds: float | None) -> int:
    return NEVER if seconds is None else start + round(seconds * SECOND)


@dataclass(frozen=True)
class AgentTrial:
    fleet: Fleet
    point: Point
    payloads: Payloads
    watch: Watch

    def write(self, topics: Topics) -> Measurement:
        """`produce` and `end_to_end`."""
        point = self.point
        backlog = sum(self.fill(topics))
        clocks = Clocks(self.fleet, point, topics)
        with self._job(point, topics.name, topics.names, clocks.offsets) as job:

            def ends() -> list[int]:
                return topics.ends(backlog + job.written, acknowledges(point))

            reading = bool(shares.groups(point))
            self.watch.hooks.before_load()
            if point.records is not None and point.warmup:
                self._warm_up(job, read=not backlog)
                if reading and not backlog:
                    job.read_up_to(ends(), "warmup", NEVER, self._allowance(job.written))
            if backlog and reading:
                self.watch.hooks.before_read()
            spell = self._counted_pass(job) if point.records is not None else self._timed_pass(job)
            if backlog:
                # The drain is what is measured, so none of it may happen in the warm-up.
                spell.read_from = spell.window_start
            job.run(spell, "measure", self._allowance(point.records or 0))
            if not reading:
                job.close_window()
                self.watch.hooks.after_load()
            final = ends()
            if reading:
                until = NEVER if point.records is not None else clock.now_us() + _CATCH_UP_US
                job.read_up_to(final, "drain", until, self._allowance(sum(final)))
                self.watch.hooks.after_load()
            results = job.finish()
        grown, size = sum(final) - backlog, self.payloads.mean_size
        outcome = Outcome(
            spell, results, backlog, grown, job.join_seconds, clocks.error_us(), value_size=size
        )
        return measurement(point, self._hosts(), outcome)

    def read(self, topics: Topics) -> Measurement:
        """`consume`."""
        point = self.point
        ends = self.fill(topics)
        offsets = self.fleet.offsets()
        if point.warmup:
            # Other consumers warm the JVM, so that the measured ones have the whole backlog before them.
            warming = point.model_copy(update={"assignment": "assigned"})
            with self._job(warming, topics.name, topics.names, offsets) as job:
                start = job.next_start()
                job.run(Pass(start=start, stop=start, read_from=start), "warmup")
                job.read_up_to(ends, "warmup", _after(start, point.warmup))
        with self._job(point, topics.name, topics.names, offsets) as job:
            self.watch.hooks.before_read()
            start = job.next_start()
            end = _after(start, point.duration if point.records is None else None)
            spell = Pass(start=start, stop=start, read_from=start, window_start=start, window_end=end)
            job.run(spell, "measure")
            limit = (point.duration or 0) + self._allowance(sum(ends))
            emptied = job.read_up_to(ends, "measure", end, limit)
            results = job.finish()
        outcome = Outcome(spell, results, sum(ends), sum(ends), job.join_seconds, emptied=emptied)
        return measurement(point, self._hosts(), outcome)

    def log(self) -> Measurement:
        """The logging drivers. A line counts once it is flushed, so the window closes after the flush."""
        with self._job(self.point, "log", ["log"], self.fleet.offsets()) as job:
            if self.point.warmup:
                self._warm_up(job, read=False)
            spell = self._counted_pass(job)
            if self.point.records is None:
                spell.stop = _after(spell.start, self.point.duration)
            job.run(spell, "measure", self._allowance(self.point.records or 0))
            results = job.finish()
        stored = sum(result.stored or 0 for result in results)
        if stored != job.written:
            raise TrialFailed(
                f"{job.written:,} lines were logged, and the files hold {stored:,}. Is a disk full?"
            )
        return measurement(self.point, self._hosts(), Outcome(spell, results, 0, stored))

    def fill(self, topics: Topics) -> list[int]:
        """Write the backlog, and return the end offsets."""
        point = self.point
        records = math.ceil(point.backlog / max(1, self.payloads.mean_size))
        if point.mode == "consume" and point.records is not None:
            records = point.records
        if not records:
            return []
        # The point's codec, batch size and keys stand, since they shape what is read later. With no keys,
        # `wire` fills faster, and gives every partition the same share.
        kept = {key: value for key, value in point.producer.items() if key in _SHAPING}
        filling = point.model_copy(
            update={
                "mode": "produce",
                "driver": "wire" if point.keys == "none" else "java",
                "rate": "max",
                "producers": len(self.fleet.links),
                "threads": 1,
                "producer": kept,
            }
        )
        with self._job(filling, topics.name, topics.names, self.fleet.offsets()) as job:
            limit = allowance(records, self.payloads.mean_size, None)
            job.run(Pass(start=job.next_start(), records=records), "fill", limit)
            ends = topics.ends(job.written)
        if sum(ends) < records:
            raise TrialFailed(f"Only {sum(ends):,} of the backlog's {records:,} records could be written.")
        return ends

    def _job(self, point: Point, name: str, topics: list[str], offsets: list[clock.Offset]) -> Job:
        specs = shares.specs(point, name, topics, len(self.fleet.links))
        for spec in specs:
            spec["payloads"] = self.payloads.recipe if spec["producers"] else None
            spec["value_size"] = self.payloads.mean_size
        return Job(self.fleet, specs, offsets, self.watch)

    def _warm_up(self, job: Job, read: bool) -> None:
        start = job.next_start()
        stop = _after(start, self.point.warmup)
        job.run(Pass(start=start, stop=stop, read_from=start if read else NEVER), "warmup")

    def _timed_pass(self, job: Job) -> Pass:
        start = job.next_start()
        opens = _after(start, self.point.warmup)
        closes = _after(opens, self.point.duration)
        return Pass(start=start, stop=closes, read_from=start, window_start=opens, window_end=closes)

    def _counted_pass(self, job: Job) -> Pass:
        start = job.next_start()
        return Pass(start=start, records=self.point.records or NEVER, read_from=start, window_start=start)

    def _allowance(self, records: int) -> float:
        return allowance(records, self.payloads.mean_size, shares.rate(self.point))

    def _hosts(self) -> list[str]:
        return [link.host for link in self.fleet.links]
