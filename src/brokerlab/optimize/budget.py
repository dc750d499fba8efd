"""How a search's trials, time and restarts are shared among its phases."""

import math
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from brokerlab.optimize.grid import Flags, Grid, Rows
from brokerlab.optimize.model import Problem, Seen
from brokerlab.suite.model import FEWEST_REPEATS
from brokerlab.suite.optimize_rules import most_restarts

# The finalist's stage, the start's, and the finalist's again.
RESTARTS_TO_CONFIRM = 2
_SPARE_TIME = 1.15  # the confirmation's trials may take longer than the search's did


def moves(grid: Grid, seen: Sequence[Seen]) -> Flags:
    """For each trial, whether its settings needed a restart. The cluster begins at the start's."""
    rows = grid.rows([{}, *(each.changes for each in seen)])
    return ~grid.same_stage(rows[1:], rows[:-1])


def visits(grid: Grid, seen: Sequence[Seen]) -> Rows:
    """A number for each trial, shared by those with no restart between them, whatever its cause."""
    return np.cumsum(moves(grid, seen) | np.array([each.restart_seconds > 0 for each in seen], dtype=bool))


class Budget:
    """What is left after the trials seen."""

    def __init__(self, problem: Problem, grid: Grid, seen: Sequence[Seen]) -> None:
        self._grid, self._bounded = grid, any(each.strain for each in seen)
        self._confirming = problem.confirming_times * _SPARE_TIME
        self.here: Rows = grid.rows([seen[-1].changes if seen else {}])[0]
        moved = moves(grid, seen)
        whole = [each.seconds for each in seen if each.worked and not each.ended_early]
        restarts = [each.restart_seconds for each, move in zip(seen, moved, strict=True) if move]
        self._trial = max(fmean(whole or [problem.trial_seconds]), 1e-3)
        self._restart = max(fmean(restarts or [problem.restart_seconds]), 1e-3) * bool(grid.restart.any())
        self._seconds = (problem.seconds or math.inf) - sum(it.seconds + it.restart_seconds for it in seen)
        if problem.trials is not None:
            self.size, most = problem.trials, most_restarts(problem.space, problem.trials)
            self._trials: float = problem.trials - len(seen)
            self.restarts = most - len(restarts)
        else:
            assert problem.seconds is not None
            # Restarts get half of the time at most, and none of it if that is too few to try a stage.
            affordable = int(problem.seconds / 2 / (self._restart or 1))
            trials = int(problem.seconds / (self._trial + self._restart / 5))
            most = min(most_restarts(problem.space, trials), affordable)
            most *= most > RESTARTS_TO_CONFIRM + 1
            self.size, self._trials = int((problem.seconds - most * self._restart) / self._trial), math.inf
            # Restarts that turn out slow must not strand the search away from the start's stage.
            away = not grid.same_stage(self.here, grid.start)
            self.restarts = max(most - len(restarts), RESTARTS_TO_CONFIRM * away)
        # One to reach the finalist's stage, and where there are plenty, one for a fourth visit.
        self.spare_restarts = self.restarts - (RESTARTS_TO_CONFIRM + 1 + (most >= 16))

    @property
    def to_confirm(self) -> int:
        """The trials of the confirmation."""
        return (
            2 * FEWEST_REPEATS if self.size < 20 else 8 if self.size < 50 else 12 if self.size < 150 else 24
        )

    @property
    def of_finalist(self) -> int:
        """Half of them, or two thirds where it must be shown to keep a bound and the start has enough."""
        return self.to_confirm * 2 // 3 if self._bounded and self.size >= 50 else self.to_confirm // 2

    @property
    def to_search(self) -> int:
        """The trials left before the confirmation."""
        by_time = (self._seconds - self.restarts * self._restart) / self._trial
        return math.floor(min(self._trials - self.to_confirm, by_time - self.to_confirm * self._confirming))

    @property
    def to_explore(self) -> int:
        """The trials left before the pruning."""
        return self.to_search - min(max(self.size // 15, 1), 2 * len(self._grid.space))

    def covers(self, trials: int, restarts: int) -> bool:
        seconds = trials * self._trial + restarts * self._restart
        return trials <= self._trials and seconds <= self._seconds

    def restarts_to_confirm(self, rows: Rows) -> Rows:
        """The fewest, were each row the finalist."""
        there, apart = (~self._grid.same_stage(rows, other) for other in (self.here, self._grid.start))
        return there + RESTARTS_TO_CONFIRM * apart.astype(np.int64)

    def reaches(self, rows: Rows) -> Flags:
        """Which rows could still be confirmed."""
        return self.restarts_to_confirm(rows) <= self.restarts
