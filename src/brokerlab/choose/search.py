"""Which lab to pay for next: always the candidate with the lowest cost that is not yet ruled out.

These are pure functions of each candidate's sizes, which rise in brokers and in cost, and of the attempts.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from brokerlab.choose.model import Attempt, Estimates, Job, Size, Step

MOST_STEPS = 8  # in one lab
# Of each candidate. They give the search's cost an end where there is no spending limit.
MOST_MEASUREMENTS, MOST_CONFIRMATIONS = 3, 2

Sizes = Mapping[str, Sequence[Size]]
Estimate = Callable[[Job], float]


def load_factor(lab_brokers: int, brokers: int, utilisation: float) -> float:
    """What gives each of a lab's brokers the load of a survivor among `brokers`, with room to spare."""
    return lab_brokers / (brokers - 1) / utilisation


@dataclass(frozen=True)
class Standing:
    """What is known of one candidate. A cluster is taken to carry whatever a smaller one does."""

    name: str
    sizes: Sequence[Size]
    attempts: Sequence[Attempt]

    @property
    def steps(self) -> list[Step]:
        """Without those that a heavier load in the same lab overrules."""
        return [step for attempt in self.attempts for step in _deciding(attempt.steps)]

    def highest(self, *statuses: str) -> Step | None:
        return max((s for s in self.steps if s.status in statuses), key=lambda s: s.brokers, default=None)

    def _above(self, *statuses: str) -> list[Size]:
        step = self.highest(*statuses)
        return [size for size in self.sizes if not step or size.brokers > step.brokers]

    @property
    def least(self) -> Size | None:
        """The smallest that was not shown to miss."""
        return next(iter(self._above("missed")), None)

    @property
    def enough(self) -> Size | None:
        """A confirmation that does not pass raises it."""
        met = min((step.brokers for step in self.steps if step.status == "met"), default=math.inf)
        return next((size for size in self._above("missed", "unsure") if size.brokers >= met), None)

    @property
    def is_confirmed(self) -> bool:
        passed = [s.brokers for each in self._of("confirm") for s in each.steps if s.status == "met"]
        return bool(self.enough and self.enough.brokers in passed)

    @property
    def may_confirm(self) -> bool:
        return len(self._of("confirm")) < MOST_CONFIRMATIONS

    @property
    def may_measure(self) -> bool:
        failed = any(each.failure for each in self._of("measure"))
        never_ran = any(not each.had_cluster for each in self._of("optimize"))
        return self.may_confirm and len(self._of("measure")) < MOST_MEASUREMENTS and not (failed or never_ran)

    def untried(self, under: float) -> list[Size]:
        """Those that would cost less than `under`, and than the one that is enough."""
        under = min(under, self.enough.monthly_cost if self.enough else math.inf)
        return [size for size in self._above("missed", "unsure") if size.monthly_cost < under]

    def _of(self, kind: str) -> list[Attempt]:
        return [each for each in self.attempts if each.job.kind == kind]


def _deciding(steps: Sequence[Step]) -> list[Step]:
    met = min((step.brokers for step in steps if step.status == "met"), default=math.inf)
    return [step for step in steps if step.brokers <= met]


def standings(sizes: Sizes, attempts: Sequence[Attempt]) -> list[Standing]:
    return [
        Standing(name, own, [each for each in attempts if each.job.candidate == name])
        for name, own in sizes.items()
    ]


def cheapest(found: Iterable[Standing]) -> Standing | None:
    """Of those that are known to meet the bounds."""
    known = [(each.enough.monthly_cost, not each.is_confirmed, each) for each in found if each.enough]
    return min(known, key=lambda row: row[:2])[2] if known else None


def next_job(
    sizes: Sizes, attempts: Sequence[Attempt], estimate: Estimate, left: float, optimize: bool = False
) -> tuple[Job, float] | None:
    """With the money that is held back for what must follow it. None ends the search."""
    found = standings(sizes, attempts)

    def to_confirm(each: Standing) -> float:
        if each.is_confirmed or not each.enough:
            return 0.0
        return estimate(_confirmation(each.name, each.enough)) if each.may_confirm else math.inf

    best = cheapest(e for e in found if e.is_confirmed or (e.may_confirm and to_confirm(e) <= left))
    under = best.enough.monthly_cost if best and best.enough else math.inf
    rivals = [(each.name, untried) for each in found if each.may_measure and (untried := each.untried(under))]
    # The settings must not change once a candidate has been measured.
    optimize = optimize and not any(each.had_cluster for each in attempts)
    for name, untried in sorted(rivals, key=lambda rival: rival[1][0].monthly_cost):
        job = _measurement(name, untried)
        held = max(estimate(_confirmation(name, untried[0])), to_confirm(best) if best else 0)
        if optimize:
            job, held = _optimization(name, untried[0]), held + estimate(job)
        if estimate(job) + held <= left:
            return job, held
    if best and best.enough and not best.is_confirmed:
        return _confirmation(best.name, best.enough), 0.0
    return None


def first_jobs(name: str, sizes: Sequence[Size], optimize: bool) -> list[Job]:
    """What a candidate would run if it came first."""
    return [*[_optimization(name, sizes[0])] * optimize, _measurement(name, sizes)] if sizes else []


def estimates(sizes: Sizes, estimate: Estimate, optimize: bool = False) -> Estimates:
    rivals = sorted((each for each in sizes.items() if each[1]), key=lambda each: each[1][0].monthly_cost)
    if not rivals:
        return Estimates(first_wins=0, each_once=0, at_most=0)

    def dearest(name: str, own: Sequence[Size]) -> float:
        # The smallest lab makes the most traffic, and the largest has the most machines.
        ends = own[0], own[-1]
        steps = min(MOST_STEPS, len(own))
        measuring = max(
            estimate(Job(kind="measure", candidate=name, brokers=n, counts=tuple(range(n, n + steps))))
            for n in (each.brokers for each in ends)
        )
        confirming = max(estimate(_confirmation(name, each)) for each in ends)
        optimizing = estimate(_optimization(name, own[0])) if optimize else 0
        return min(MOST_MEASUREMENTS, len(own)) * measuring + MOST_CONFIRMATIONS * confirming + optimizing

    first, smallest = rivals[0][0], rivals[0][1][0]
    once = estimate(_confirmation(first, smallest))
    once += estimate(_optimization(first, smallest)) if optimize else 0
    measuring = [estimate(_measurement(*each)) for each in rivals]
    return Estimates(
        first_wins=once + measuring[0],
        each_once=once + sum(measuring),
        at_most=sum(dearest(*each) for each in rivals),
    )


def _measurement(name: str, untried: Sequence[Size]) -> Job:
    """On the fewest brokers that might do. Too many counts are thinned out, in steps of about equal ratio."""
    counts = [size.brokers for size in untried]
    taken = counts[:1]
    while (later := [each for each in counts if each > taken[-1]]) and len(taken) < MOST_STEPS:
        left = MOST_STEPS - len(taken)
        aim = taken[-1] * (counts[-1] / taken[-1]) ** (1 / left) if len(later) > left else 0
        taken.append(min(later, key=lambda each: abs(each - aim)))
    return Job(kind="measure", candidate=name, brokers=counts[0], counts=tuple(taken))


def _confirmation(name: str, size: Size) -> Job:
    return Job(kind="confirm", candidate=name, brokers=size.brokers, counts=(size.brokers,))


def _optimization(name: str, size: Size) -> Job:
    return Job(kind="optimize", candidate=name, brokers=size.brokers)
