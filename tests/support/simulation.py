"""Made-up runs with a known truth, through the real schedule, ledger and analysis."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

import numpy as np

from brokerlab.analysis import sweeps
from brokerlab.analysis.ledger import Ledger
from brokerlab.analysis.results import analyse
from brokerlab.results.model import Flow, Trial
from brokerlab.suite.load import load_suite
from brokerlab.trials.schedule import schedule
from tests.support import runs

RATE = 100_000
_TRIAL_S, _RESTART_S = 6, 30


def scheduled(points, seed=0):
    run = runs.run(points, cluster=None, seed=seed)
    run.stages = schedule(run.suite, seed, "4.4.0")
    return run


def play(run, measure, trials=(), most=None):
    """As the trial loop does. `measure(point, stage, seconds)` gives a Measurement; `most` interrupts."""
    trials = list(trials)
    ledger = Ledger(run, trials)
    for stage in range(len(run.stages)):
        todo = ledger.pending(stage)
        while todo:
            for point, repeat in todo:
                if len(trials) == most:
                    return trials
                if ledger.is_precise(point):
                    continue
                seconds = len(trials) * _TRIAL_S + stage * _RESTART_S
                now = runs.STARTED + timedelta(seconds=seconds)
                seen = measure(point, stage, seconds)
                when = {"stage": stage, "started": now, "ended": now}
                trials.append(Trial(point=point.id, repeat=repeat, status="ok", measurement=seen, **when))
                ledger.add(trials[-1])
            todo = ledger.grant_spares(stage)
    return trials


def at(rate):
    flow = Flow(records=round(rate * 10), bytes=round(rate * 10) * 1000, seconds=10)
    return runs.window(10, produced=flow)


@dataclass(frozen=True)
class World:
    """How the trials of some points come out."""

    points: list
    gains: dict  # by point: its true rate over RATE, if that is not 1
    noise: float | dict = 0.12  # the standard deviation as a share, or each point's
    heavy: bool = False  # Student's t with 3 degrees of freedom
    drift: Callable[[float], float] = lambda share: 1.0  # of the share of the run that has passed
    visit_shift: float = 0.0  # the standard deviation of what a restart does

    def run(self, seed):
        """One run, analysed, and each point's true rate: its mean over the times of the run's trials."""
        random, run = np.random.default_rng(seed), scheduled(self.points, seed)
        length = sum(each.repeats for each in self.points) * _TRIAL_S + (len(run.stages) - 1) * _RESTART_S
        shifts, levels = 1 + random.normal(0, self.visit_shift, len(run.stages)), []

        def measure(point, stage, seconds):
            noise = self.noise[point.id] if isinstance(self.noise, dict) else self.noise
            error = random.standard_t(3) / 3**0.5 if self.heavy else random.normal()
            levels.append(self.drift(seconds / length))
            rate = RATE * self.gains.get(point.id, 1) * levels[-1] * shifts[stage]
            return at(rate * max(1 + noise * error, 0.05))

        analysis = analyse(run, play(run, measure))
        return analysis, {
            each.id: RATE * self.gains.get(each.id, 1) * np.mean(levels) for each in self.points
        }


class Tally(NamedTuple):
    """Shares of runs. Contests are those of the first sweep."""

    covered: float
    worst_covered: float  # of any one point
    winner: float  # a sole winner was named; where there is a true one, that one
    beaten: float  # a point was said to be slower; where there is a true winner, than a truly faster one
    width: float  # the median interval's half-width


def tally(world, count):
    covered, winners, beaten, widths = [], [], [], []
    for seed in range(count):
        analysis, truth = world.run(seed)
        found = [(each.rate, truth[each.point.id]) for each in analysis.measured]
        covered.append([rate.low <= true <= rate.high for rate, true in found])
        widths.append(np.median([rate.half_width / rate.mean for rate, _ in found]))
        (contest,) = sweeps.contests([e for e in analysis.results if e.point.sweep == world.points[0].sweep])
        true = [truth[each.point.id] for each in contest.entrants]
        ranking, level = contest.ranking, min(true) == max(true)
        winners.append(ranking.winner and true[ranking.best] == max(true))
        beaten.append(any(level or true[place] == min(true) < true[ranking.best] for place in ranking.beaten))
    by_point = np.mean(covered, axis=0)
    return Tally(
        *map(float, (by_point.mean(), by_point.min(), np.mean(winners), np.mean(beaten), np.median(widths)))
    )


def linger(count, **fields):
    return runs.sweep("linger", "producer.linger.ms", range(count), **fields)


def heaps(count):
    """Each needs a restart."""
    return runs.sweep("heap", "jvm.heap", [(n + 1) * 2**30 for n in range(count)])


def with_spares(points, twins):
    """Each twin of the first point saves its repeats."""
    copies = [points[0].model_copy(update={"id": f"copy{n}/1", "sweep": f"copy{n}"}) for n in range(twins)]
    return [*points, *copies]


def _noises(*values):
    return {f"linger/{n}": value for n, value in enumerate(values, start=1)}


def _rising(share):
    return 0.85 + 0.3 * share


def _warming(share):
    return 1 - 0.4 * np.exp(-4 * share)


_QUICK = [point for point in load_suite("quick").points if point.rate == "max"]
_QUICK_GAINS = {"batch-size/1": 0.4, "batch-size/2": 0.9, "acks/2": 0.9, "codec/2": 1.5, "codec/3": 1.2}

LEVEL = {
    "7 points": World(linger(7), {}),
    "7 points, rising by 30%": World(linger(7), {}, 0.05, drift=_rising),
    "7 points, heavy tails": World(linger(7), {}, heavy=True),
    "7 points, noise from 4% to 20%": World(linger(7), {}, _noises(*np.geomspace(0.04, 0.2, 7))),
    "7 points, one 4 times as noisy": World(linger(7), {}, _noises(0.2, *[0.05] * 6)),
    "2 points, 12 spares": World(with_spares(linger(2), 4), {}),
    "2 points, 12 spares, one 4 times as noisy": World(with_spares(linger(2), 4), {}, _noises(0.05, 0.2)),
    "4 points, 9 spares, warming up by 40%": World(with_spares(linger(4), 3), {}, 0.08, drift=_warming),
    "4 points, 9 spares, heavy tails": World(with_spares(linger(4), 3), {}, heavy=True),
    "4 points, precision 10% in 8 repeats": World(linger(4, repeats=8, precision=0.1), {}, 0.06),
    "2 stages, restarts shift 5%": World(heaps(2), {}, 0.03, visit_shift=0.05),
    "2 stages, restarts shift 10%": World(heaps(2), {}, 0.03, visit_shift=0.1),
    "5 stages, restarts shift 5%, rising by 30%": World(heaps(5), {}, 0.03, drift=_rising, visit_shift=0.05),
}
GAINS = {
    "gain of 50% in 7 points": World(linger(7), {"linger/4": 1.5}),
    "gain of 50% in 7 points, rising by 30%": World(linger(7), {"linger/4": 1.5}, drift=_rising),
    "gain of 50% in 2 points, 6 spares": World(with_spares(linger(2), 2), {"linger/2": 1.5}),
    "gain of 50% in 2 stages, 3% noise": World(heaps(2), {"heap/2": 1.5}, 0.03, visit_shift=0.03),
    "gains like those of quick, 15% noise": World(_QUICK, _QUICK_GAINS, 0.15),
}
CASES = LEVEL | GAINS
