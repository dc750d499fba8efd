"""The prune phase: the fewest changes that keep the gain and the bounds, and what each key is worth."""

import numpy as np

from brokerlab.analysis.variances import Floats
from brokerlab.optimize.beliefs import Beliefs
from brokerlab.optimize.budget import RESTARTS_TO_CONFIRM, Budget
from brokerlab.optimize.grid import Flags, Grid, Rows, matches
from brokerlab.optimize.model import Effect

# What a change must add, by the model, to be kept. It is more where the key is not clearly shown to matter,
# since the search has chosen such a key's luckiest value.
_LEAST_GAIN = 0.015
_LUCK = 0.8  # times the noise of one trial
_MOST_RESTART_LUCK = 0.05  # so few stages are tried that even a large effect is seldom clear
_CAUTION = 0.25  # standard errors
_SETTLED = 2.5  # standard errors between a change's gain and the least, beyond which no trial is spent on it
_MOST_TRIES = 4


def shortest(beliefs: Beliefs, budget: Budget, final: bool = False) -> Rows:
    """The best settings, each change counted against them.

    With `final` no trial is left to check a guess, so they are settings that were tried, less some changes.
    """
    grid = beliefs.grid

    def pick(rows: Rows, after: Rows | None = None) -> Rows:
        merit = _merit(beliefs, rows)
        if after is not None:
            # Doubt counts against a step, but for one back to the user's own value.
            onward = ((rows != after) & (rows != grid.start)).any(axis=1)
            merit -= _CAUTION * beliefs.level(rows, beside=after)[1] * onward
        usable = budget.reaches(rows) & ~beliefs.failed(rows) & _safe_stage(beliefs, budget, rows)
        found = grid.best_allowed(rows, np.where(usable, merit, -np.inf))
        return grid.start if found is None else found

    best = pick(beliefs.ranked)
    for _ in range(3 * len(best)):
        without_restart = np.where(grid.restart, grid.start, best)
        steps = _undone(grid, best) if final else grid.neighbours(best)
        if np.array_equal(best, better := pick(np.vstack([best, without_restart, steps]), best)):
            break
        best = better
    return best if _merit(beliefs, best[None])[0] > 0 else grid.start


def check(beliefs: Beliefs, budget: Budget) -> Rows | None:
    """The shortest settings, or those with the change that is most in doubt undone or put back."""
    grid, best = beliefs.grid, shortest(beliefs, budget)
    tries = matches(best[None], beliefs.tried)[0]
    if not tries:
        return best
    rows = np.vstack([_undone(grid, best), _put_back(beliefs, best)])
    apart = np.abs(_merit(beliefs, rows) - _merit(beliefs, best[None]))
    doubt = _SETTLED - apart / beliefs.level(rows, beside=best)[1]
    # A trial in another stage takes one restart to get there, and one to get back.
    usable = grid.same_stage(rows, best) | (budget.spare_restarts > 1)
    usable &= (doubt > 0) & (matches(rows, beliefs.tried) < _MOST_TRIES) & ~beliefs.failed(rows)
    rival = grid.best_allowed(rows, np.where(usable, doubt, -np.inf))
    if rival is not None and matches(rival[None], beliefs.tried)[0] < tries:
        return rival
    again = tries < _MOST_TRIES and (rival is not None or tries < 2)
    return best if again and budget.reaches(best) else None


def dropped(beliefs: Beliefs, finalist: Rows) -> dict[str, str]:
    """The changes among the best settings tried that would add next to nothing to the finalist."""
    grid, rows = beliefs.grid, _put_back(beliefs, finalist)
    idle = _merit(beliefs, rows) <= _merit(beliefs, finalist[None])
    kept = grid.changes(finalist)
    return {key: value for row in rows[idle] for key, value in grid.changes(row).items() if key not in kept}


def effects(beliefs: Beliefs, at: Rows) -> list[Effect]:
    """Each key's, with the other keys as in `at`. A value that would fail or miss a bound is not the best."""
    found = []
    for column, each in enumerate(beliefs.grid.space):
        rows = beliefs.grid.along(at, column)
        levels = beliefs.level(rows)[0]
        chance = beliefs.log_chance(rows)
        best = np.argmax(np.where(chance >= chance.max() - np.log(2), levels, -np.inf))
        found.append(Effect(each.key, float(-np.expm1(-np.ptp(levels))), each.values[best]))
    return sorted(found, key=lambda effect: -effect.spread)


def _safe_stage(beliefs: Beliefs, budget: Budget, rows: Rows) -> Flags:
    """Where settings can fail, a new stage needs a restart to spare, as the way back to a good one."""
    known = beliefs.grid.same_stage(rows[:, None], beliefs.tried[beliefs.worked]).any(axis=1)
    return np.asarray(known | (budget.restarts > RESTARTS_TO_CONFIRM + 1) | beliefs.worked.all())


def _merit(beliefs: Beliefs, rows: Rows) -> Floats:
    luck = np.minimum(_LUCK * beliefs.noise, np.where(beliefs.grid.restart, _MOST_RESTART_LUCK, np.inf))
    least = np.maximum(_LEAST_GAIN, luck * ~beliefs.clear_keys)
    return np.asarray(beliefs.strict.worth(rows) - (rows != beliefs.grid.start) @ least)


def _undone(grid: Grid, row: Rows) -> Rows:
    """The row without each of its changes in turn."""
    return _each_from(grid.start, row, row != grid.start)


def _put_back(beliefs: Beliefs, row: Rows) -> Rows:
    """The row with each change in turn that the best settings tried have and it lacks."""
    start, best = beliefs.grid.start, beliefs.ranked[0]
    return _each_from(best, row, (row == start) & (best != start))


def _each_from(source: Rows, row: Rows, keys: Flags) -> Rows:
    return np.where(np.eye(len(row), dtype=bool)[keys], source, row)
