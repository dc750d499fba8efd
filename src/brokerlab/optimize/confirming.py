"""The confirm phase: fresh trials of one finalist and of the start, and what they alone show."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from brokerlab.analysis import bounds, pooling, stats
from brokerlab.optimize.budget import Budget, visits
from brokerlab.optimize.grid import Grid
from brokerlab.optimize.model import Ask, Changes, Gain, Problem, Seen, Status
from brokerlab.suite.model import FEWEST_REPEATS


class Confirmation:
    """It opens with the finalist, if there is one, so its first trial says what is being confirmed."""

    def __init__(self, problem: Problem, grid: Grid, seen: Sequence[Seen]) -> None:
        self._problem, self._grid, self._seen = problem, grid, seen
        self.search = [each for each in seen if each.phase != "confirm"]
        self._trials = seen[len(self.search) :]
        self.finalist: Changes = self._trials[0].changes if self._trials else {}
        self._of_start = [each for each in self._trials if not each.changes]
        self._of_finalist = [each for each in self._trials if each.changes]

    @property
    def begun(self) -> bool:
        return bool(self._trials)

    def next(self) -> Ask | None:
        """For a confirmation that has begun. None once it is over."""
        # One failure rules the finalist out, and leaves only the start's own figures to get.
        if self.finalist and all(each.worked for each in self._of_finalist):
            left = self._order()[len(self._trials) :]
        else:
            left = [{}] * (FEWEST_REPEATS - len(self._of_start))
        if not left:
            return None
        budget = Budget(self._problem, self._grid, self._seen)
        restart = not self._grid.same_stage(self._grid.rows(left[:1])[0], budget.here)
        # Even if the time has run out, the result needs one trial of the start.
        return Ask(left[0], "confirm") if budget.covers(1, restart) or not self._of_start else None

    def gain(self) -> Gain | None:
        """By the statistics of any other two points, which allow for drift and for restarts."""
        trials = self._trials
        times = np.cumsum([each.restart_seconds + each.seconds for each in trials]).tolist()
        visit = visits(self._grid, self._seen)[len(self.search) :].tolist()
        samples = []
        for changed in (False, True):
            own = [n for n, each in enumerate(trials) if each.worked and bool(each.changes) == changed]
            if not own:
                return None
            figures = [trials[n].figure or 0 for n in own]
            samples.append(
                pooling.Sample(figures, [times[n] for n in own], [visit[n] - visit[0] for n in own])
            )
        before, after = pooling.fit(samples)
        found = stats.change(before.estimate, after.estimate)
        if found is None or found.low is None or found.high is None:
            return None
        if self._problem.higher_is_better:
            return Gain(found.share, found.low, found.high)
        return Gain(-found.share, -found.high, -found.low)

    def status(self) -> Status:
        if not self.begun or self.next():
            return "unfinished"
        if _misses(self._of_start):
            # Settings that may well keep the bounds are better than those that surely miss them.
            within = [each.worked and (each.strain or 0) <= 1 for each in self._of_finalist]
            return "mended" if len(within) > 1 and all(within) else "out_of_bounds"
        gain = self.gain()
        clear = gain and gain.low > 0 and gain.share >= stats.SMALLEST_DIFFERENCE
        return "improved" if clear and _keeps(self._of_finalist) else "unbeaten"

    def _order(self) -> list[Changes]:
        """Fixed by the search's trials alone, so that no result decides when to stop."""
        budget, row = Budget(self._problem, self._grid, self.search), self._grid.rows([self.finalist])[0]
        own, others = budget.of_finalist, budget.to_confirm - budget.of_finalist
        if self._grid.same_stage(row, self._grid.start):
            # Each block is symmetrical, so a steady drift favours neither side.
            block = (1, 2, 1) if own == others else (1, 1, 1)
            lengths = [(side, block[side]) for _ in range((own + 1) // 2) for side in range(3)]
        elif others > FEWEST_REPEATS and budget.restarts_to_confirm(row) < budget.restarts:
            lengths = list(enumerate([own // 2, others // 2] * 2))
        else:
            lengths = list(enumerate([own - own // 2, others, own // 2]))
        order = [{} if turn % 2 else self.finalist for turn, length in lengths for _ in range(length)]
        return order[: budget.to_confirm]


def _keeps(trials: Sequence[Seen]) -> bool:
    strains = [each.strain for each in trials if each.strain is not None]
    if len(trials) < 2 or not all(each.worked for each in trials):
        return False
    return not strains or bounds.repeats_within(fmean(strains), strains, 1.0)


def _misses(trials: Sequence[Seen]) -> bool:
    """One failure among several trials may be a stall."""
    if sum(not each.worked for each in trials) > len(trials) / 2:
        return True
    strains = [each.strain for each in trials if each.strain is not None]
    return bool(strains) and bounds.repeats_beyond(fmean(strains), strains, 1.0)
