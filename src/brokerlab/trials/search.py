"""Finding the highest rate or load factor that holds, or the producers past which the total stops rising."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from brokerlab.analysis import loads
from brokerlab.analysis.figures import records_per_s
from brokerlab.analysis.holding import (
    _SHORTFALL,
    carried_rate,
    failed_records,
    holds,
    not_held,
)
from brokerlab.results.model import Measurement, SearchStep
from brokerlab.suite import mix, rates, search_runs
from brokerlab.suite.model import Point
from brokerlab.trials.watch import TrialFailed

Measure = Callable[[Point], Measurement]
Seek = Callable[[Point, Measure], tuple[Measurement, list[SearchStep]]]
# Runs a rate, as a probe or as the confirming hold, and adds it to the search's steps.
Attempt = Callable[[float, bool], tuple[Measurement, SearchStep]]

_NARROW = 1.04  # a bracket this tight is done
_JUST_UNDER = 0.98
_STRIDES = (_NARROW, 1.2, 1.7, 3.0, 8.0)
_PROBES = 9
_RETRIES = 3  # of the upper end, each of which may reopen the search
_AGREE = 1.15  # rates this close that both broke bear each other out
_HOLDS, _CLIMBS = 5, 3
_LOWEST_RATE = 1.0

_MOST_DOUBLINGS, _MOST_HALVINGS = 14, 6  # of the load factor

_GAIN = 1.05  # a total counts as rising if it gains this much
_MOST_PRODUCERS = 256


def search_of(point: Point) -> Seek | None:
    if point.load_factor == "search":
        return search_factor
    if point.rate == "search":
        return search_rate
    return search_producers if point.producers == "search" else None


def search_rate(point: Point, measure: Measure) -> tuple[Measurement, list[SearchStep]]:
    """Bracket the highest rate that holds, then confirm it. Gives the confirming hold, and every run."""
    probe = search_runs.probe(point)
    ceiling = carried_rate(point, measure(mix.steady(probe).model_copy(update={"rate": "max"})))
    steps = [
        SearchStep(value=ceiling, records_per_s=ceiling, held=False, why="At full speed, for a first guess.")
    ]

    def attempt(rate: float, confirming: bool) -> tuple[Measurement, SearchStep]:
        measurement = measure(
            (search_runs.hold(probe) if confirming else probe).model_copy(update={"rate": rate})
        )
        held, why = holds(point, measurement)
        carried = carried_rate(point, measurement)
        steps.append(SearchStep(value=rate, records_per_s=carried, held=held, why=why, confirming=confirming))
        return measurement, steps[-1]

    bracket = _Bracket(guess=max(ceiling * _JUST_UNDER, _LOWEST_RATE))
    measurement, rate = _narrow(bracket, steps, attempt, _PROBES, _show_rate)
    return _noted(measurement, bracket.caveat(rate, steps)), steps


def search_factor(point: Point, measure: Measure) -> tuple[Measurement, list[SearchStep]]:
    """The highest load factor at which every workload holds. It is sought as their total rate."""
    probe = search_runs.probe(point)
    # In a longer window a replay would weigh less on the percentiles, and the hold would be the easier test.
    hold = probe if any(map(mix.replays, mix.parts(point))) else search_runs.hold(probe)
    unit = sum(rates.set_rate(each) or 0 for each in mix.parts(mix.at_factor(probe, 1.0)))
    steps: list[SearchStep] = []
    totals: list[float] = []

    def show(rate: float) -> str:
        return f"a load factor of {rate / unit:.3g}"

    def attempt(rate: float, confirming: bool) -> tuple[Measurement, SearchStep]:
        running = mix.at_factor(hold if confirming else probe, rate / unit)
        measurement = measure(running)
        for each in (measurement, *measurement.workloads.values()):
            each.load_factor = rate / unit
        held, why = holds(running, measurement)
        carried, broken = rate * _least_carried(running, measurement), [*not_held(running, measurement)]
        steps.append(
            SearchStep(
                value=rate, records_per_s=carried, held=held, why=why, confirming=confirming, broken=broken
            )
        )
        totals.append(records_per_s(measurement.produced or measurement.consumed))
        return measurement, steps[-1]

    bracket = _Bracket(guess=unit)
    for _ in range(_MOST_DOUBLINGS):
        bracket.learn(attempt(bracket.guess, confirming=False)[1])
        if (bracket.held and math.isfinite(bracket.broke)) or bracket.broke <= unit / 2**_MOST_HALVINGS:
            break
        bracket.guess, bracket.misses = bracket.held * 2 or bracket.broke / 2, 1
    allowed = len(steps) + _PROBES - 2 if bracket.held else 0
    measurement, rate = _narrow(bracket, steps, attempt, allowed, show)
    note = bracket.caveat(rate, steps, show)
    return _noted(measurement, note), [
        step.model_copy(update={"value": step.value / unit, "records_per_s": total})
        for step, total in zip(steps, totals, strict=True)
    ]


def _least_carried(point: Point, measurement: Measurement) -> float:
    """The share of its set rate that the workload which fell furthest behind carried."""
    shares = [
        carried_rate(part, own) / own.offered_rate
        for part, own in loads.parts(point, measurement)
        if own.offered_rate and not mix.replays(part)
    ]
    return min([1.0, *shares])


def _show_rate(rate: float) -> str:
    return f"{rate:,.0f} records/s"


def _narrow(
    bracket: "_Bracket", steps: list[SearchStep], attempt: Attempt, allowed: int, show: Callable[[float], str]
) -> tuple[Measurement, float]:
    """Probe until `steps` has `allowed`, and confirm the answer."""
    for retries in range(_RETRIES + 1):
        while len(steps) < allowed and not bracket.is_narrow():
            bracket.learn(attempt(bracket.guess, False)[1])
        if retries == _RETRIES or not bracket.is_in_doubt(steps):
            break
        # One run can break on a cold JVM or a passing stall, and must not become the ceiling for that.
        again = attempt(bracket.broke, False)[1]
        if not again.held:
            break
        bracket.reopen()
        allowed = len(steps) + _PROBES - 2
    if not bracket.held:
        raise TrialFailed(f"No rate held, down to {show(steps[-1].value)}. {steps[-1].why}")
    return _confirm(bracket.held, lambda rate: attempt(rate, True), show)


def _confirm(
    rate: float, hold: Callable[[float], tuple[Measurement, SearchStep]], show: Callable[[float], str]
) -> tuple[Measurement, float]:
    """The highest rate, from `rate` down, that lasts the longer hold."""
    broke = rate
    for failures in range(_HOLDS):
        best, step = hold(rate)
        if step.held:
            break
        broke = min(rate, step.records_per_s)  # a hold that fell behind shows the ceiling
        rate = max(min(rate * _JUST_UNDER ** (3**failures), step.records_per_s * _JUST_UNDER), rate / 2)
    else:
        raise TrialFailed(f"No rate lasted the longer hold, down to {show(step.value)}. {step.why}")
    # The steps down grow, so the last may have gone well past the answer.
    for _ in range(_CLIMBS):
        if broke <= rate * _NARROW**2:
            break
        measurement, step = hold(math.sqrt(rate * broke))
        if step.held:
            best, rate = measurement, step.value
        else:
            broke = step.value
    return best, rate


@dataclass
class _Bracket:
    """The highest rate that held, the lowest that broke, and the rate to try next."""

    guess: float
    held: float = 0.0
    broke: float = math.inf
    misses: int = 0  # runs since the last that showed the ceiling

    def is_narrow(self) -> bool:
        return self.broke <= max(self.held * _NARROW * 1.0001, _LOWEST_RATE)

    def is_in_doubt(self, steps: list[SearchStep]) -> bool:
        """The upper end stands once two runs have broken there, and one of them just now."""
        near = [not step.held and self.broke <= step.value <= self.broke * _AGREE for step in steps[1:]]
        return math.isfinite(self.broke) and not (sum(near) >= 2 and any(near[-2:]))

    def reopen(self) -> None:
        """The upper end has now held, so whatever broke before it is in doubt too."""
        self.held, self.broke = self.broke, math.inf
        self.guess, self.misses = self.held * _STRIDES[1], 2

    def learn(self, step: SearchStep) -> None:
        self.held, self.broke = (step.value, self.broke) if step.held else (self.held, step.value)
        # A run that fell behind shows the ceiling, so the next goes just under what it carried.
        saturated = not step.held and step.records_per_s < step.value * (1 - _SHORTFALL)
        hint = step.records_per_s * _JUST_UNDER
        if saturated and max(self.held * _NARROW, step.value / 8) < hint:
            self.guess, self.misses = hint, 0
            return
        # A guess is usually close, so strides start short, and grow in case it was not.
        stride = _STRIDES[min(self.misses, len(_STRIDES) - 1)]
        middle = math.sqrt(self.held * self.broke) if self.held else 0.0
        if saturated and self.held:
            self.guess = min(middle, self.held * _NARROW)
        elif self.held:
            self.guess = min(middle, self.held * stride) if self.misses == 0 or math.isinf(middle) else middle
        else:
            self.guess = max(self.broke / _STRIDES[min(self.misses + 2, len(_STRIDES) - 1)], _LOWEST_RATE)
        self.misses += 1

    def caveat(
        self, rate: float, steps: list[SearchStep], show: Callable[[float], str] = _show_rate
    ) -> str | None:
        above = min([self.broke, *(step.value for step in steps if step.confirming and not step.held)])
        if math.isinf(above):
            return "Every rate that the search tried held, so the highest may be higher."
        if above > rate * _NARROW**2:
            return f"The search ran out of trials: the highest rate is between this and {show(above)}."
        return None


def search_producers(point: Point, measure: Measure) -> tuple[Measurement, list[SearchStep]]:
    """Double the producers until the total stops rising, then hold the fewest that reached it."""
    steps: list[SearchStep] = []
    best, best_total, producers = 1, 0.0, 1
    # One doubling that gains nothing may be noise, or a second producer on the same host, so it takes two.
    while producers <= min(4 * best, _MOST_PRODUCERS):
        measurement = measure(point.model_copy(update={"producers": producers}))
        total, errors = carried_rate(point, measurement), failed_records(measurement)
        rose = total > best_total * _GAIN and not errors
        why = errors or ("The total rose." if rose else "The total did not rise.")
        steps.append(SearchStep(value=producers, records_per_s=total, held=rose, why=why))
        if rose:
            best, best_total = producers, total
        producers *= 2
    # The best probe was chosen for being high, so only a fresh run gives a fair figure.
    measurement = measure(search_runs.hold(point).model_copy(update={"producers": best}))
    total, errors = carried_rate(point, measurement), failed_records(measurement)
    why = errors or "The fewest producers that reached the highest total."
    steps.append(SearchStep(value=best, records_per_s=total, held=not errors, why=why, confirming=True))
    still_rising = f"The total was still rising at {best} producers, the most that are tried."
    return _noted(measurement, still_rising if best == _MOST_PRODUCERS else None), steps


def _noted(measurement: Measurement, note: str | None) -> Measurement:
    return measurement.model_copy(update={"notes": [*measurement.notes, note]}) if note else measurement
