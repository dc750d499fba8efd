"""Whole searches of made-up clusters."""

import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from benchmarks.searching.machine import Machine, problem, search
from benchmarks.searching.surfaces import BATCH, CODEC, HEAP, SURFACES, THREADS, Surface, Truth, idle
from brokerlab.optimize import regression
from brokerlab.optimize.engine import ask, conclude
from brokerlab.optimize.model import Ask
from brokerlab.suite.optimize_rules import most_restarts


@cache
def searched(name, trials=60, seed=1000):
    asked, machine = problem(SURFACES[name], seed, trials), Machine(SURFACES[name], seed)
    return asked, search(asked, machine), machine


def run(surface, trials, seed=1000, **fields):
    asked, machine = replace(problem(surface, seed, trials), **fields), Machine(surface, seed)
    seen = search(asked, machine)
    return conclude(asked, seen), seen, machine


@pytest.mark.parametrize("name", ["smooth", "restarts"])
def test_it_gets_near_the_optimum_and_says_which_keys_mattered(name):
    asked, seen, machine = searched(name)
    outcome, surface = conclude(asked, seen), machine.surface
    assert outcome.status == "improved"
    assert surface.share(outcome.changes) > 0.8 > 1.5 * surface.share({})
    assert sum("idle" in key for key in outcome.changes) <= 1
    assert not outcome.dropped.keys() & outcome.changes.keys()
    assert not any("idle" in effect.key for effect in outcome.effects[:3])


@pytest.mark.parametrize("trials", [12, 19, 30, 60])
def test_it_keeps_to_its_trials_and_restarts_and_to_the_order_of_phases(trials):
    _, seen, machine = searched("restarts", trials)
    assert seen[0].changes == {}
    assert len(seen) <= trials
    assert 0 < machine.restarts <= max(6, trials // 5)
    phases = [each.phase for each in seen]
    assert phases == sorted(phases, key=["explore", "prune", "confirm"].index)
    assert sum(each.phase == "confirm" and not each.changes for each in seen) >= 3


@pytest.mark.parametrize(("seconds", "guess"), [(400, 1), (900, 0.2), (1800, 0.2), (1800, 3)])
def test_it_keeps_to_its_time_though_the_guesses_are_wrong(seconds, guess):
    times = {"seconds": seconds, "trial_seconds": 25 * guess, "restart_seconds": 100 * guess}
    outcome, seen, _ = run(SURFACES["restarts"], None, **times)
    assert seconds / 2 < sum(each.seconds + each.restart_seconds for each in seen) <= seconds
    assert outcome.status != "unfinished"
    assert sum(each.phase == "confirm" and not each.changes for each in seen) >= 3


def test_it_keeps_more_time_back_where_confirming_trials_are_longer():
    def searching(times):
        _, seen, _ = run(SURFACES["smooth"], None, seconds=700, trial_seconds=25, confirming_times=times)
        return sum(each.phase != "confirm" for each in seen)

    assert searching(1.5) <= searching(1) - 4


def test_no_budget_allows_more_restarts_than_the_playbook_can_nest():
    assert [most_restarts(SURFACES["restarts"].space, n) for n in (12, 60, 1000)] == [6, 12, 40]


def test_a_resumed_search_asks_the_same_and_any_prefix_is_unfinished():
    asked, seen, _ = searched("restarts", 30)
    for count in range(0, len(seen), 3):
        regression._likeliest.cache_clear()
        found = ask(asked, seen[:count])
        assert (found.changes, found.phase) == (seen[count].changes, seen[count].phase)
        outcome = conclude(replace(asked, allows=None), seen[:count])
        assert (outcome.status, outcome.changes) == ("unfinished", {})


def test_it_asks_only_for_what_is_allowed_even_when_it_prunes():
    def allows(changes):
        return changes.get(CODEC.key) != "3" and (BATCH.key not in changes or "producer.idle0" in changes)

    outcome, seen, _ = run(SURFACES["smooth"], 30, allows=allows)
    assert all(allows(each.changes) for each in seen)
    assert {BATCH.key, "producer.idle0"} <= outcome.changes.keys()


def test_with_nothing_allowed_it_measures_the_start():
    outcome, seen, _ = run(SURFACES["restarts"], 30, allows=lambda changes: False)
    assert outcome.status == "unbeaten"
    assert len(seen) < 10
    assert not any(each.changes for each in seen)


def test_only_a_change_that_is_being_explored_may_end_early():
    asked, seen, _ = searched("smooth")
    asks = [ask(asked, seen[:count]) for count in range(0, len(seen), 4)]
    limits = [each.hopeless_below for each in asks if each.hopeless_below]
    assert limits
    assert max(limits) < 0.7 * SURFACES["smooth"].optimum
    assert all(each.phase == "explore" and each.changes for each in asks if each.hopeless_below)
    assert ask(replace(asked, higher_is_better=False), seen[:20]).hopeless_below is None


def test_it_stays_within_a_bound_that_the_fastest_settings_miss():
    surface = Surface("tight", 0.03, (BATCH,), idle(1), lambda batch: Truth(1.2**batch, 1.5**batch / 10))
    outcome, _, _ = run(surface, 30)
    assert (outcome.status, outcome.changes[BATCH.key]) == ("improved", "5")


def test_it_gives_up_some_of_the_figure_to_mend_a_missed_bound():
    surface = Surface("over", 0.03, (BATCH,), (), lambda batch: Truth(1.2**batch, 2.5**batch / 4), True)
    outcome, _, _ = run(surface, 20)
    assert outcome.status == "mended"
    assert surface.at(outcome.changes)[1] < 1
    assert outcome.gain.high < 0


def test_it_steers_away_from_settings_that_kill_the_broker():
    surface = Surface("fatal", 0.05, (BATCH, HEAP), (), lambda batch, heap: Truth(1.1**batch, None, heap > 1))
    outcome, seen, _ = run(surface, 30)
    assert 0 < sum(not each.sound for each in seen) <= 5
    assert surface.share(outcome.changes) > 0.85


def test_where_everything_fails_nothing_is_within_bounds():
    surface = Surface("dead", 0.05, (BATCH, HEAP), (), lambda batch, heap: Truth(1.1**batch, None, True))
    outcome, _, machine = run(surface, 14)
    assert (outcome.status, outcome.finalist, outcome.gain) == ("out_of_bounds", {}, None)
    assert machine.restarts <= 6


def test_a_space_of_restart_keys_alone_ends_early():
    surface = Surface("brokers", 0.03, (THREADS,), (), lambda threads: Truth(1.2**threads))
    outcome, seen, machine = run(surface, 40)
    assert (outcome.status, outcome.changes) == ("improved", {THREADS.key: "5"})
    assert len(seen) < 40
    assert machine.restarts <= 8


def test_one_lucky_trial_does_not_make_the_finalist():
    surface = Surface("slope", 0.05, (BATCH,), (), lambda batch: Truth(np.exp(0.1 * batch)))
    machine, asked = Machine(surface, 1), problem(surface, 1, 36)
    seen = [machine.run(Ask({BATCH.key: str(n % 9)} if n % 9 != 2 else {}, "explore")) for n in range(28)]
    seen[4] = replace(seen[4], figure=1.1 * max(each.figure for each in seen))
    assert ask(asked, seen) in [Ask({BATCH.key: value}, "confirm") for value in "78"]


def test_importing_the_engine_does_not_import_scikit_learn():
    code = "import sys, brokerlab.optimize.engine; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
