"""The explore phase: which settings to try next."""

import math
from collections.abc import Callable

import numpy as np
from scipy.special import ndtr

from brokerlab.analysis.variances import Floats
from brokerlab.optimize import pruning
from brokerlab.optimize.beliefs import Beliefs
from brokerlab.optimize.budget import RESTARTS_TO_CONFIRM, Budget
from brokerlab.optimize.grid import Rows, matches

_MOST_TRIES = 3  # of the same settings
_DRAWN = 200  # candidates from anywhere, and as many from around the best
_CLIMBS = 3
_SLACK = 0.5  # of the logarithm of its promise, that a trial may give up so that idle keys vary
_RECENT = 10  # trials
_RESTART_KEY_COST = 0.02  # as a level
# A model fitted to few trials is too sure of itself, so its errors are widened. Less so for a restart, which
# is too dear for a long shot.
_WIDENING, _WIDENING_TO_RESTART = 1.7, 1.5
_HOPELESS = 0.5  # of the best figure


def propose(beliefs: Beliefs, budget: Budget, random: np.random.Generator) -> Rows | None:
    """None once nothing within reach is left to try."""
    grid, tried = beliefs.grid, beliefs.tried
    if len(tried) == 1 and not beliefs.worked[0]:
        return grid.start  # all that follows depends on whether the start works
    stay = int(np.cumprod(grid.same_stage(tried, budget.here)[::-1]).sum())
    failing = grid.restart.any() and not beliefs.worked[-min(stay, 3) :].any()
    may_move = budget.spare_restarts > 0
    # The visits share the trials evenly.
    due = may_move and (failing or stay >= max(2, budget.to_explore / budget.spare_restarts))
    if due:
        # The last visit puts the shortest settings' stage to the test, while there is still a way back.
        goal = pruning.shortest(beliefs, budget) if budget.spare_restarts == 1 else None
        new = goal is not None and not grid.same_stage(tried, goal).any()
        if (found := _best(beliefs, budget, goal if new else None, random)) is not None:
            return found
    stage = budget.here
    if failing and not may_move and stay > 1 and budget.restarts > RESTARTS_TO_CONFIRM:
        stage = pruning.shortest(beliefs, budget)
    found = _best(beliefs, budget, stage, random)
    return _best(beliefs, budget, None, random) if found is None and may_move else found


def hopeless_below(beliefs: Beliefs) -> float | None:
    """For a goal where higher is better. None until some settings are likely to keep the bounds."""
    best = beliefs.ranked[:1]
    if beliefs.worked.sum() < 4 or beliefs.log_chance(best)[0] < math.log(0.5):
        return None
    return _HOPELESS * math.exp(beliefs.level(best)[0][0])


def _best(beliefs: Beliefs, budget: Budget, stage: Rows | None, random: np.random.Generator) -> Rows | None:
    """The most promising settings in the stage of a row, or with None, in any stage."""
    grid, tried = beliefs.grid, beliefs.tried
    opening = len(tried) <= min(max(2 * len(grid.space), 6), budget.size // 4) or not beliefs.worked.any()
    widening = _WIDENING_TO_RESTART if stage is None else _WIDENING
    promise = _novelty(beliefs, random) if opening else _improvement(beliefs, widening)

    def pick(rows: Rows) -> Rows | None:
        if stage is not None:
            rows = np.where(grid.restart, stage, rows)
        spent = (matches(rows, tried) >= _MOST_TRIES) | beliefs.failed(rows)
        return grid.best_allowed(rows, np.where(spent, -np.inf, promise(rows)))

    near = [grid.neighbours(beliefs.ranked[0]), grid.around(beliefs.ranked[:5], _DRAWN, random)]
    found = pick(np.vstack([grid.sample(_DRAWN, random), *near]))
    for _ in range(_CLIMBS):
        better = None if found is None or opening else pick(grid.neighbours(found))
        if better is None or (better == found).all():
            break
        found = better
    return found if found is None or opening else _shaken(beliefs, found, promise, random)


def _shaken(
    beliefs: Beliefs, found: Rows, promise: Callable[[Rows], Floats], random: np.random.Generator
) -> Rows | None:
    """A key that matters little would else stay at one value, and be credited with the machine's drift."""
    grid, tried = beliefs.grid, beliefs.tried
    rows = grid.around(found[None], _DRAWN, random)
    rows = np.vstack([found, np.where(grid.restart, found, rows)])
    scores = promise(rows)
    recent = (rows[:, None] == tried[-_RECENT:]).sum(axis=(1, 2)) - 2 * (rows == grid.start).sum(axis=1)
    usable = (scores >= scores[0] - _SLACK) & ~beliefs.failed(rows)
    return grid.best_allowed(rows, np.where(usable, -recent, -np.inf))


def _novelty(beliefs: Beliefs, random: np.random.Generator) -> Callable[[Rows], Floats]:
    """Until a model can be fitted, the values that have been tried least."""

    def score(rows: Rows) -> Floats:
        uses = (rows[:, None] == beliefs.tried).sum(axis=(1, 2))
        return np.asarray(random.random(len(rows)) - uses - 100 * matches(rows, beliefs.tried))

    return score


def _improvement(beliefs: Beliefs, widening: float) -> Callable[[Rows], Floats]:
    """The logarithm of the expected improvement on the best so far, times the chance that it would count."""
    grid, best = beliefs.grid, beliefs.ranked[0]
    to_beat = beliefs.floor + max(float(beliefs.worth(best[None])[0]), 0)

    def score(rows: Rows) -> Floats:
        level, error = beliefs.level(rows, beside=best)
        # A new stage has few trials in which to show that each of its changes is needed.
        more = ((rows != grid.start) & grid.restart).sum(axis=1) - ((best != grid.start) & grid.restart).sum()
        level, error = level - _RESTART_KEY_COST * more, error * widening
        ahead = (level - to_beat) / error
        expected = error * (ahead * ndtr(ahead) + np.exp(-(ahead**2) / 2) / math.sqrt(2 * math.pi))
        return np.asarray(np.log(np.maximum(expected, 1e-300)) + beliefs.log_chance(rows))

    return score
