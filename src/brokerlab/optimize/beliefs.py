"""What the trials so far say of any settings: their figure, their strain, and whether they work at all."""

import math
from collections.abc import Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import log_ndtr

from brokerlab.analysis import bounds
from brokerlab.analysis.variances import Floats
from brokerlab.optimize.budget import visits
from brokerlab.optimize.grid import Flags, Grid, Rows, matches
from brokerlab.optimize.model import Problem, Seen

if TYPE_CHECKING:
    from brokerlab.optimize.regression import Regression

_ROUGH = 0.15  # the further noise of a trial that ended early
_MENDING = 0.5  # what keeping the bounds is worth where the start does not, as a level


def _room(strain: float) -> float:
    """The logarithm of the bound over the latency, drawn in where it is too far from the bound to matter."""
    return -2 * math.asinh(math.log(strain) / 2)


class Beliefs:
    """A level is the logarithm of a figure, with its sign turned where lower is better.

    `repeats` is how many trials will have to show that the finalist keeps the bounds.
    """

    def __init__(self, problem: Problem, grid: Grid, seen: Sequence[Seen], repeats: int) -> None:
        self.grid, self._seen, self._repeats = grid, seen, repeats
        self.tried = grid.rows([each.changes for each in seen])
        self.worked = np.array([each.worked for each in seen])
        self._trials = np.column_stack([self.tried, np.arange(len(seen)), visits(grid, seen)])
        sign = 1 if problem.higher_is_better else -1
        levels = {n: sign * math.log(each.figure or 1) for n, each in enumerate(seen) if each.worked}
        self._level = self._regress(levels)
        self.noise = self._level.noise if self._level else 0.0  # of one trial's level
        # A trial that failed may have been quick only because it did less.
        strains = {n: it.strain for n, it in enumerate(seen) if it.strain and (it.worked or it.strain > 1)}
        self._room = self._regress({n: _room(strain) for n, strain in strains.items()})
        health = {n: float(each.worked) - 0.5 for n, each in enumerate(seen)}
        self._health = None if self.worked.all() else self._regress(health, stalls=False)
        # The level of ending with no finalist.
        self.floor = float(self.level(grid.start[None])[0][0])
        if self._start_misses():
            safest = self.tried[[np.argmax(self.log_chance(self.tried))]]
            self.floor = min(self.floor, float(self.level(safest)[0][0])) - _MENDING
        good = self.tried[self.worked] if self.worked.any() else self.tried
        # The settings tried, the best first.
        self.ranked: Rows = good[np.argsort(-self.worth(good), kind="stable")]

    def level(self, rows: Rows, beside: Rows | None = None) -> tuple[Floats, Floats]:
        """With its standard error, or that of its difference from `beside`."""
        if self._level is None:
            return np.zeros(len(rows)), np.ones(len(rows))
        return self._level.predict(rows, beside)

    def log_chance(self, rows: Rows) -> Floats:
        """That the settings would work, and would be shown to keep the bounds."""
        chance = np.zeros(len(rows))
        if self._health:
            health, error = self._health.predict(rows)
            chance += log_ndtr(health / np.hypot(error, 0.1))
        if self._room:
            room, error = self._room.predict(rows)
            noise = self._room.noise
            margin = bounds.reach(noise, self._repeats, upward=True)
            # The confirmation's own luck: in its mean, in its spread, and in the machine's speed by then.
            luck = math.hypot(1.5 * noise / math.sqrt(self._repeats), self._room.drift)
            chance += log_ndtr((room + _room(math.exp(margin))) / np.hypot(error, luck))
        return chance

    def worth(self, rows: Rows) -> Floats:
        """The gain in level to expect from making each the finalist."""
        gain = self.level(rows)[0] - self.floor
        return np.where(gain > 0, gain * np.exp(self.log_chance(rows)), gain)

    def failed(self, rows: Rows) -> Flags:
        """Which rows have failed more often than not."""
        return matches(rows, self.tried[~self.worked]) > matches(rows, self.tried[self.worked])

    @cached_property
    def clear_keys(self) -> Flags:
        """Which keys clearly move the figure."""
        return self._level.strict().keys() if self._level else np.zeros_like(self.grid.restart)

    @cached_property
    def strict(self) -> "Beliefs":
        """The same, but that no key is blamed for strain unless the trials clearly show it."""
        found = copy(self)
        found._room = self._room and self._room.strict()
        return found

    def _start_misses(self) -> bool:
        if self.failed(self.grid.start[None])[0]:
            return True
        return bool(self._room and self._room.predict(self.grid.start[None])[0][0] < -self._room.noise)

    def _regress(self, by_trial: Mapping[int, float], stalls: bool = True) -> "Regression | None":
        if not by_trial:
            return None
        # scikit-learn takes a second to import, which no other command should pay.
        from brokerlab.optimize.regression import Regression

        shape = tuple((len(each.values), each.ordered) for each in self.grid.space)
        extra = np.array([_ROUGH**2 * (stalls and self._seen[n].ended_early) for n in by_trial])
        return Regression(shape, self._trials[list(by_trial)], np.array([*by_trial.values()]), extra, stalls)
