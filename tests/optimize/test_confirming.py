"""The confirmation alone, of a finalist that is given."""

from dataclasses import replace

import pytest

from benchmarks.searching.machine import Machine, problem
from benchmarks.searching.surfaces import BATCH, THREADS, Surface, Truth
from brokerlab.optimize.confirming import Confirmation
from brokerlab.optimize.grid import Grid
from brokerlab.optimize.model import Ask

CLIENT, BROKER = {BATCH.key: "3"}, {THREADS.key: "2"}


def confirm(finalist, ratio=1.0, strains=None, seed=0, trials=60, noise=0.1, higher=True, spoil=None):
    """`strains` are the start's and the finalist's."""

    def truth(batch, threads):
        changed = int((batch, threads) != (BATCH.start, THREADS.start))
        return Truth(ratio**changed, strains and strains[changed])

    surface = Surface("pair", noise, (BATCH, THREADS), (), truth, higher)
    asked, machine = problem(surface, seed, trials), Machine(surface, seed)
    grid, seen, ask = Grid(asked), [machine.run(Ask(finalist, "prune"))], Ask(finalist, "confirm")
    while ask:
        found = machine.run(ask)
        seen.append(replace(found, sound=False) if len(seen) == spoil else found)
        ask = (confirmation := Confirmation(asked, grid, seen)).next()
    return confirmation, "".join("F" if each.changes else "s" for each in seen[1:])


@pytest.mark.parametrize(
    ("finalist", "trials", "order"),
    [
        (CLIENT, 12, "FssFFs"),
        (CLIENT, 30, "FssFFssF"),
        (BROKER, 12, "FFsssF"),
        (BROKER, 60, "FFFsssFFFsss"),
        ({}, 60, "sss"),
    ],
)
def test_the_two_sides_take_turns(finalist, trials, order):
    assert confirm(finalist, trials=trials)[1] == order


def test_a_finalist_that_must_keep_a_bound_gets_more_of_the_trials():
    assert confirm(CLIENT, strains=(0.5, 0.5))[1] == "FsF" * 4


@pytest.mark.parametrize(("spoil", "order"), [(1, "Fsss"), (8, "FssFFssF")])
def test_one_failure_of_the_finalist_ends_it(spoil, order):
    confirmation, found = confirm(CLIENT, 3, spoil=spoil)
    assert (confirmation.status(), found) == ("unbeaten", order)


@pytest.mark.parametrize(
    ("ratio", "strains", "status"),
    [
        (2, None, "improved"),
        (0.5, None, "unbeaten"),
        (2, (0.5, 0.5), "improved"),
        (2, (0.5, 1.05), "unbeaten"),
        (0.5, (2, 0.5), "mended"),
        (0.5, (1, 0.5), "unbeaten"),
        (2, (2, 1.2), "out_of_bounds"),
    ],
)
def test_the_status(ratio, strains, status):
    assert confirm(CLIENT, ratio, strains)[0].status() == status


def test_less_latency_is_a_gain():
    confirmation, _ = confirm(CLIENT, 0.6, higher=False, noise=0.03)
    gain = confirmation.gain()
    assert confirmation.status() == "improved"
    assert 0.2 < gain.low < 0.4 < gain.high < 0.6


@pytest.mark.parametrize(("finalist", "trials"), [(CLIENT, 30), (BROKER, 60)])
def test_the_interval_covers_the_truth_through_drift_restarts_and_stalls(finalist, trials):
    every = [confirm(finalist, seed=seed, trials=trials)[0] for seed in range(150)]
    assert sum(each.gain().low <= 0 <= each.gain().high for each in every) >= 0.93 * len(every)
    assert sum(each.status() == "improved" for each in every) <= 0.05 * len(every)


def test_a_finalist_just_over_its_bound_is_seldom_passed():
    every = [confirm(CLIENT, 2, (0.5, 1.05), seed, 30)[0].status() for seed in range(100)]
    assert every.count("improved") <= 5
