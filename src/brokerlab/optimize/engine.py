"""The search, as pure functions of the problem and the trials so far. docs/optimize-method.md explains it."""

from collections.abc import Sequence

import numpy as np

from brokerlab.optimize import proposing, pruning
from brokerlab.optimize.beliefs import Beliefs
from brokerlab.optimize.budget import Budget
from brokerlab.optimize.confirming import Confirmation
from brokerlab.optimize.grid import Grid
from brokerlab.optimize.model import Ask, Outcome, Problem, Seen
from brokerlab.suite.model import FEWEST_REPEATS


def ask(problem: Problem, seen: Sequence[Seen]) -> Ask | None:
    """The next trial. None once the search is over."""
    grid = Grid(problem)
    if (confirmation := Confirmation(problem, grid, seen)).begun:
        return confirmation.next()
    if not seen:
        return Ask({}, "explore" if problem.space else "confirm")
    budget = Budget(problem, grid, seen)
    beliefs = Beliefs(problem, grid, seen, budget.of_finalist)
    if seen[-1].phase == "explore" and budget.to_explore > 0:
        random = np.random.default_rng([abs(problem.seed), len(seen)])
        if (row := proposing.propose(beliefs, budget, random)) is not None:
            changes = grid.changes(row)
            may_end = problem.higher_is_better and changes
            return Ask(changes, "explore", proposing.hopeless_below(beliefs) if may_end else None)
    if budget.to_search > 0 and (row := pruning.check(beliefs, budget)) is not None:
        return Ask(grid.changes(row), "prune")
    finalist = pruning.shortest(beliefs, budget, final=True)
    affordable = budget.covers(2 * FEWEST_REPEATS, int(budget.restarts_to_confirm(finalist)))
    return Ask(grid.changes(finalist) if affordable else {}, "confirm")


def conclude(problem: Problem, seen: Sequence[Seen]) -> Outcome:
    """What the trials show, whether or not the search is over."""
    grid = Grid(problem)
    confirmation = Confirmation(problem, grid, seen)
    status, finalist, search = confirmation.status(), confirmation.finalist, confirmation.search
    changes = finalist if status in ("improved", "mended") else {}
    if sum(each.worked for each in search) < 2:
        return Outcome(status, changes, finalist, confirmation.gain())
    beliefs = Beliefs(problem, grid, search, Budget(problem, grid, search).of_finalist)
    best = grid.rows([finalist])[0] if confirmation.begun else beliefs.ranked[0]
    dropped, effects = pruning.dropped(beliefs, best), pruning.effects(beliefs, best)
    return Outcome(status, changes, finalist, confirmation.gain(), dropped, effects)
