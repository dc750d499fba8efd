"""Other ways to search. Each starts from the same settings, spends up to `cost`, and gives its changes."""

import importlib
import itertools
import random
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any

import optuna

from benchmarks.searching.machine import RESTART, TRIAL_SECONDS, Machine
from brokerlab.analysis import recommend, results, sweeps
from brokerlab.optimize.model import Ask, Changes, Seen
from brokerlab.results.model import Trial
from brokerlab.suite.model import FEWEST_REPEATS, Dimension, Point, Suite

runs = importlib.import_module("tests.support.runs")
_BOUND_MS = 50
_P99 = 4.04  # times the median, in the histograms of `runs`


def _changes(space: Sequence[Dimension], places: Sequence[int]) -> Changes:
    return {it.key: it.values[place] for it, place in zip(space, places, strict=True) if place != it.start}


def _best_seen(seen: Sequence[Seen], higher_is_better: bool) -> Changes:
    good = [(each.figure, each.changes) for each in seen if each.figure and (each.strain or 0) <= 1]
    return (max if higher_is_better else min)(good, key=lambda pair: pair[0], default=(0, {}))[1]


def at_random(machine: Machine, cost: int, seed: int) -> Changes:
    space, draw, seen = machine.surface.space, random.Random(seed), [machine.run(Ask({}, "explore"))]
    while machine.cost < cost:
        places = [draw.randrange(len(each.values)) for each in space]
        seen.append(machine.run(Ask(_changes(space, places), "explore")))
    return _best_seen(seen, machine.surface.higher_is_better)


def tpe(machine: Machine, cost: int, seed: int, free_restarts: bool = False) -> Changes:
    """It is told the bound, which keys are ordered, and that a failure is bad."""
    surface, seen = machine.surface, list[Seen]()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(multivariate=True, seed=seed)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    study.enqueue_trial({each.key: each.start for each in surface.space})
    while (len(seen) if free_restarts else machine.cost) < cost:
        trial = study.ask()
        places = [
            trial.suggest_int(each.key, 0, len(each.values) - 1)
            if each.ordered
            else trial.suggest_categorical(each.key, range(len(each.values)))
            for each in surface.space
        ]
        seen.append(found := machine.run(Ask(_changes(surface.space, places), "explore")))
        trial.set_constraint("bound", (found.strain or 0) - 1 if found.figure else 100)
        study.tell(trial, found.figure ** (1 if surface.higher_is_better else -1) if found.figure else 0)
    return _best_seen(seen, surface.higher_is_better)


def _spread_out(key: Dimension) -> Iterator[str]:
    """Its other values, each as far as can be from those before it, and the ends of a range last."""
    taken, size = [key.start or 0], len(key.values)
    walls = [-1, size] if key.ordered else []
    while rest := [place for place in range(size) if place not in taken]:
        taken.append(max(rest, key=lambda place: min(abs(place - other) for other in taken + walls)))
        yield key.values[taken[-1]]


def one_factor(machine: Machine, cost: int, seed: int) -> Changes:
    """A sweep of each key, with as many values as three repeats allow, judged by `brokerlab recommend`."""
    surface, chosen, left = machine.surface, list[tuple[str, str]](), cost - FEWEST_REPEATS
    for values in itertools.zip_longest(*map(_spread_out, surface.space)):
        for key, value in zip(surface.space, values, strict=True):
            if value and (price := FEWEST_REPEATS + RESTART * key.restart) <= left:
                chosen.append((key.key, value))
                left -= price
    start = {each.key: each.values[each.start or 0] for each in surface.space}
    load: dict[str, Any] = {"rate": "max" if surface.higher_is_better else 1000}
    load["slo"] = {"p99": _BOUND_MS / 1000} if surface.at({})[1] else {}

    def point(key: str, value: str) -> Point:
        sections: dict[str, Any] = {}
        for name, each in (start | {key: value}).items():
            section, _, inner = name.partition(".")
            sections.setdefault(section, {})[inner] = each
        return Point(id=f"{key}/{value}", sweep=key, varied={key: value}, **load, **sections)

    # Each sweep has the start, which is run once for them all.
    starts = [point(key, start[key]) for key in dict(chosen)]
    points = [(starts[0], {}), *((point(key, value), {key: value}) for key, value in chosen)]
    together = [pair for pair in points if machine.price(pair[1]) == 1]
    trials, draw = [], random.Random(seed)
    for stage, group in enumerate([together, *([pair] for pair in points if pair not in together)]):
        for repeat in range(FEWEST_REPEATS):
            for each, changes in draw.sample(group, len(group)):
                trials.append(_trial(machine, each, changes, repeat).model_copy(update={"stage": stage}))
    suite = Suite(name="sweeps", base=starts[0], points=[*starts, *(each for each, _ in points[1:])])
    analysis = results.analyse(runs.run([], suite=suite), trials)
    goal: recommend.Goal = "throughput" if surface.higher_is_better else "latency"
    found = recommend.recommend(analysis, sweeps.group(analysis.results), goal, trade=False)
    return {advice.key: advice.after for advice in found.changes}


def _trial(machine: Machine, point: Point, changes: Changes, repeat: int) -> Trial:
    seen = machine.run(Ask(changes, "explore"))
    if seen.figure is None:
        made: Trial = runs.trial(point, repeat, status="failed", reason="It failed.")
    else:
        scale = 100_000 / machine.surface.optimum
        rate = seen.figure * scale if point.rate == "max" else point.rate
        made = runs.trial(point, repeat, rate, p50_ms=(seen.strain or 1) * _BOUND_MS / _P99)
    started = made.started + timedelta(seconds=machine.cost * TRIAL_SECONDS)
    made.started = made.ended = started
    return made
