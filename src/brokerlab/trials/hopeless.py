"""Ending a trial that can no longer be among the best."""

from statistics import fmean
from typing import NoReturn

from brokerlab.analysis.figures import set_rate
from brokerlab.analysis.holding import carried_rate, holds
from brokerlab.formatting import number
from brokerlab.results.model import Measurement
from brokerlab.suite import mix
from brokerlab.suite.model import Point
from brokerlab.trials.watch import EndedEarly, Tick

# Every second of this much of the window must be under the floor, so that one stall ends no trial.
_SHARE_OF_WINDOW, _FEWEST_SECONDS = 0.25, 2
_FAR_BEHIND = 0.6  # of a set rate


class Floor:
    """Watches one trial's runs. `least` is in records a second, or None to ask only for the set rates."""

    def __init__(self, least: float | None) -> None:
        self._least = least
        self._wanted = self._seconds = 0.0
        self._rates: list[float] = []

    def begin(self, run: Point) -> None:
        self._rates, self._wanted = [], 0.0
        self._seconds = max(_FEWEST_SECONDS, _SHARE_OF_WINDOW * (run.duration or 0))
        # A tick counts the records written. Pauses and bursts would move it.
        if mix.steady(run) != run or any(each.mode == "consume" for each in mix.parts(run)):
            return
        if run.rate == "max":
            self._wanted = self._least or 0.0
        elif self._least is None:
            self._wanted = _FAR_BEHIND * (set_rate(run) or 0)
        # At a few records a second, whole seconds are empty.
        self._wanted *= self._wanted >= 10

    def tick(self, tick: Tick) -> None:
        if tick.phase != "measure":
            return
        self._rates.append(tick.records_per_s)
        if len(self._rates) >= self._seconds and max(self._rates) < self._wanted:
            _end(fmean(self._rates), self._wanted)

    def after(self, run: Point, measured: Measurement) -> None:
        """A run of a search shows that the answer is lower than a rate that broke, or than full speed."""
        if self._least is None:
            return
        offered = set_rate(run)
        most = offered or carried_rate(run, measured)
        if most < self._least and not (offered and holds(run, measured)[0]):
            _end(min(most, carried_rate(run, measured)), self._least)


def _end(rate: float, wanted: float) -> NoReturn:
    raise EndedEarly(f"Ended early at {number(rate)} records/s, under {number(wanted)}.", rate)
