"""Noisy trials of a surface, and what they cost."""

import math

import numpy as np

from benchmarks.searching.surfaces import Surface
from brokerlab.optimize import engine
from brokerlab.optimize.model import Ask, Changes, Problem, Seen

TRIAL_SECONDS = 25.0
RESTART = 4  # trials: a restart and the settling after it take about 100 s
_DRIFT = 0.1  # either way, over a period of 40 to 120 trials
_VISIT = 0.03  # the standard deviation of the shift that a restart brings
_STALLS = 0.02  # the share of trials that come out 25 to 50% worse
_LATENCY_NOISE = 1.5  # times that of a rate


class Machine:
    """`cost` is in trials, with each restart as RESTART of them."""

    def __init__(self, surface: Surface, seed: int) -> None:
        self.surface, self.cost, self.restarts = surface, 0, 0
        self._random = np.random.default_rng([seed, *surface.name.encode()])
        self._period, self._phase = self._random.uniform(40, 120), self._random.uniform(0, math.tau)
        self._stage, self._shift = self._stage_of({}), self._random.normal(0, _VISIT)

    def price(self, changes: Changes) -> int:
        return 1 + RESTART * (self._stage_of(changes) != self._stage)

    def run(self, ask: Ask) -> Seen:
        """A trial that ends early is twice as noisy, and is charged in full."""
        surface, random, price = self.surface, self._random, self.price(ask.changes)
        self.cost += price
        if price > 1:
            self.restarts += 1
            self._stage, self._shift = self._stage_of(ask.changes), random.normal(0, _VISIT)
        times = TRIAL_SECONDS, (price - 1) * TRIAL_SECONDS
        figure, strain, broken = surface.at(ask.changes)
        if broken:
            return Seen(ask.changes, ask.phase, None, None, False, *times)
        speed = math.exp(self._shift + _DRIFT * math.sin(self._phase + math.tau * self.cost / self._period))
        speed *= random.uniform(0.5, 0.75) if random.random() < _STALLS else 1
        luck = speed * random.lognormal(0, surface.noise)
        if not surface.higher_is_better:
            return Seen(ask.changes, ask.phase, figure / luck, strain and strain / luck, True, *times)
        if early := figure * luck < (ask.hopeless_below or 0):
            luck *= random.lognormal(0, surface.noise * math.sqrt(3))
        strain = strain and strain / speed * random.lognormal(0, surface.noise * _LATENCY_NOISE)
        return Seen(ask.changes, ask.phase, figure * luck, strain, True, *times, early)

    def _stage_of(self, changes: Changes) -> list[str | None]:
        return [changes.get(each.key) for each in self.surface.space if each.restart]


def problem(surface: Surface, seed: int, trials: int) -> Problem:
    times = TRIAL_SECONDS, RESTART * TRIAL_SECONDS
    return Problem(surface.space, surface.higher_is_better, trials, None, *times, seed)


def search(asked: Problem, machine: Machine) -> list[Seen]:
    """Our search, to its end."""
    seen: list[Seen] = []
    while ask := engine.ask(asked, seen):
        seen.append(machine.run(ask))
    return seen
