"""Keeping an eye on a running trial: progress for the caller, and a deadline for every phase."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from brokerlab.errors import LabError

Phase = Literal["prepare", "fill", "join", "warmup", "measure", "drain"]

# No record moving for this long, when some should, ends a trial. It outlasts a leader election.
STALL_SECONDS = 45.0


class TrialFailed(LabError):
    """One trial gave no figure that can be trusted. The agents are fit to run the next."""


class OpenedTooSoon(TrialFailed):
    """The window could not be put off for long enough, or word of it reached an agent too late."""


class EndedEarly(TrialFailed):
    """The trial was given up as hopeless."""

    def __init__(self, why: str, records_per_s: float) -> None:
        super().__init__(why)
        self.records_per_s = records_per_s


@dataclass(frozen=True)
class Tick:
    phase: Phase
    elapsed: float  # seconds since the trial began
    records_per_s: float  # since the last tick: written, or read if none were written


@dataclass(frozen=True)
class Hooks:
    """`tick` is called about each second, and may raise to stop the trial cleanly.

    `before_read` is called once a backlog is written, just before the measured read of it.
    `before_load` is called when the agents' producers are connected, and `after_load` once nothing more
    will be timed. While `not_yet` is true, a timed warm-up goes on.
    """

    tick: Callable[[Tick], None] = lambda tick: None
    before_read: Callable[[], None] = lambda: None
    before_load: Callable[[], None] = lambda: None
    after_load: Callable[[], None] = lambda: None
    not_yet: Callable[[], bool] = lambda: False


class Watch:
    """Turns running totals into ticks, and keeps the time spent under load."""

    def __init__(self, hooks: Hooks) -> None:
        self.hooks = hooks
        self.load_seconds = 0.0
        self.observers: list[Callable[[Phase], None]] = []  # called with each tick
        self._began = self._ticked = time.monotonic()
        self._seen = (0, 0)
        self._moved = [0, 0]

    def see(self, phase: Phase, written: int | None = None, read: int = 0) -> None:
        """Take note of the totals so far, and tick if it is time. Totals may start again from zero."""
        if written is not None:
            for way, (total, before) in enumerate(zip((written, read), self._seen, strict=True)):
                self._moved[way] += total - before if total >= before else total
            self._seen = (written, read)
        now = time.monotonic()
        if now - self._ticked >= 0.95:
            rate = (self._moved[0] or self._moved[1]) / (now - self._ticked)
            self._ticked, self._moved = now, [0, 0]
            self.hooks.tick(Tick(phase, now - self._began, rate))
            for observer in self.observers:
                observer(phase)


class Deadline:
    """Passes after `seconds`, or sooner if a count that should be growing stands still."""

    def __init__(self, seconds: float, stall: float | None = None) -> None:
        self._seconds = seconds
        self._stall = STALL_SECONDS if stall is None else stall
        self._began = self._moved = time.monotonic()
        self._count: int | None = None

    def passed(self, count: int) -> str | None:
        """How it passed, if it has."""
        now = time.monotonic()
        if count != self._count:
            self._count, self._moved = count, now
        if now - self._began > self._seconds:
            return f"was not done after {self._seconds:.0f} s"
        if now - self._moved > self._stall:
            return f"made no progress for {self._stall:.0f} s"
        return None
