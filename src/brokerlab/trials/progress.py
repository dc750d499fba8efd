"""The lines that show how far a run has come."""

import time
from collections.abc import Callable, Sequence

from brokerlab.formatting import number
from brokerlab.results.histogram import percentiles_ms
from brokerlab.results.model import Settling, Spending, Trial
from brokerlab.suite.model import Point

_EVERY_SECONDS = 5.0
_SETTLING = "warming up the JVMs"
SPENDING = "spending burst credits"
NO_CREDITS = "No burst credits are known on the brokers, so no time goes on spending them."


class Progress:
    """Says where the run is every few seconds, and what each trial gave."""

    def __init__(
        self,
        points: Sequence[Point],
        pending_seconds: Sequence[float],
        total: int,
        say: Callable[[str], None],
    ) -> None:
        """`pending_seconds` is the estimate for each trial still to run, in order, of `total` in the run."""
        self._numbers = {point.id: number for number, point in enumerate(points, start=1)}
        self._estimates = list(reversed(pending_seconds))
        self._left = sum(pending_seconds)
        self._total = total
        self._say = say
        self._expected = self._spent = 0.0
        self._heading = _SETTLING
        self._began = self._spoke = time.monotonic()

    def begin(self, point: Point, repeat: int) -> None:
        varied = " ".join(f"{key}={value}" for key, value in point.varied.items())
        self._heading = (
            f"trial {self._total - len(self._estimates) + 1} of {self._total}, "
            f"point {self._numbers[point.id]} of {len(self._numbers)} ({f'{point.sweep} {varied}'.strip()})"
        )
        self._began = self._spoke = time.monotonic()

    def extend(self, seconds: Sequence[float]) -> None:
        """Add trials that were not planned, to be run next."""
        self._estimates += reversed(seconds)
        self._left += sum(seconds)
        self._total += len(seconds)

    def settled(self, settling: Settling) -> None:
        self._began += settling.seconds
        if settling.unsettled:
            self._say(f"Not settled, so the figures may be biased. {settling.unsettled}")
        else:
            self._say(f"Settled after {duration(settling.seconds)}.")

    def spent(self, spending: Spending) -> None:
        self._began += spending.seconds
        after = f"after {duration(spending.seconds)}"
        if spending.unspent:
            self._say(f"The burst credits are not spent, so rates may not be sustained. {spending.unspent}")
        elif spending.reached:
            self._say(f"Burst credits spent {after}: {spending.reached} is at its sustained limit.")
        else:
            self._say(f"No burst credits to spend: {after}, full speed is within the sustained limits.")

    def tick(self, phase: str, records_per_s: float) -> None:
        if time.monotonic() - self._spoke >= _EVERY_SECONDS:
            self._spoke = time.monotonic()
            waiting = SPENDING if phase == SPENDING else _SETTLING * (self._heading == _SETTLING)
            left = self._time_left(0 if waiting else self._spoke - self._began)
            doing, then = waiting or f"{self._heading}: {phase}", "then " * bool(waiting)
            self._say(f"{doing} at {number(records_per_s, 1)} records/s; {then}{left}")

    def end(self, trial: Trial | None) -> None:
        """Close the current trial. None is one that was not needed."""
        estimate = self._estimates.pop()
        self._left = max(0.0, self._left - estimate)
        if trial is None:
            return
        if trial.status == "ok":
            self._expected += estimate
            self._spent += time.monotonic() - self._began
        self._say(f"{self._heading}: {outcome(trial)}; {self._time_left(0)}")

    def _time_left(self, into_trial: float) -> str:
        pace = self._spent / self._expected if self._expected else 1.0
        current = self._estimates[-1] * pace if self._estimates else 0.0
        return f"{duration(self._left * pace - min(into_trial, current))} left"


def duration(seconds: float) -> str:
    """A time as a person would say it."""
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def outcome(trial: Trial) -> str:
    measured = trial.measurement
    if trial.status != "ok" or measured is None or not (flow := measured.produced or measured.consumed):
        return f"{trial.status.upper()}: {str(trial.reason).rstrip('.')}"
    text = f"{number(flow.records / flow.seconds, 1)} records/s, {flow.bytes / flow.seconds / 1e6:,.1f} MB/s"
    if measured.load_factor:
        text = f"load factor {measured.load_factor:.3g}, {text}"
    tails = []
    for name, own in (measured.workloads or {"": measured}).items():
        latency = own.end_to_end_latency or own.produce_latency
        if latency and (p99 := percentiles_ms(latency.histograms).get("p99")) is not None:
            tails.append(f"{name} {p99:,.1f} ms".strip())
    if tails:
        text += f", p99 {', '.join(tails)}"
    return text + (f", {measured.errors:,} errors" if measured.errors else "")
