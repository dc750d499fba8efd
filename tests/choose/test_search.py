"""The decisions, on made-up candidates whose true number of brokers is known."""

import math
import random

import pytest

from brokerlab.choose import conclusion, search
from brokerlab.choose.model import Attempt, Size, Step

SEEDS = range(100)


def world(seed):
    """Each candidate's sizes, and the brokers that it truly needs."""
    rng = random.Random(seed)
    sizes, needs = {}, {}
    for name in "abcdefg"[: rng.randint(1, 7)]:
        power, fixed = rng.uniform(1, 12), rng.uniform(0, 5)
        price, needs[name] = power * rng.uniform(0.6, 1.6), max(3, math.ceil(rng.uniform(25, 35) / power) + 1)
        least = rng.randint(3, needs[name])
        sizes[name] = [Size(brokers=n, machines_cost=fixed + price * n) for n in range(least, 25)]
    return sizes, needs


def estimate(job):
    return job.brokers * (1 + len(job.counts) / 10)


def play(sizes, answer, limit=math.inf, optimize=False):
    """`answer` gives a count's status in a job, or None if the job fails."""
    attempts = []
    while planned := search.next_job(
        sizes, attempts, estimate, limit - sum(e.spent for e in attempts), optimize
    ):
        job = planned[0]
        said = {n: answer(job, n) for n in job.counts}
        attempt = Attempt(
            job=job, spent=estimate(job), failure="It failed." if None in said.values() else None
        )
        attempt.steps = [] if attempt.failure else [Step(brokers=n, status=it) for n, it in said.items()]
        attempts.append(attempt)
    return search.standings(sizes, attempts), attempts


def truly(needs):
    return lambda job, brokers: "met" if brokers >= needs[job.candidate] else "missed"


def exhaustive(sizes, needs):
    able = (
        (e.monthly_cost, name, e.brokers) for name in sizes for e in sizes[name] if e.brokers >= needs[name]
    )
    return min(able, default=None)


def test_the_pruned_search_agrees_with_the_exhaustive_one_and_pays_for_no_sure_loser():
    labs = candidates = 0
    for seed in SEEDS:
        sizes, needs = world(seed)
        found, attempts = play(sizes, truly(needs))
        if not (truth := exhaustive(sizes, needs)):
            assert conclusion.status(found) == "none"
            continue
        best = conclusion.chosen(found)
        assert (best.enough.monthly_cost, best.name, best.enough.brokers) == truth, seed
        assert conclusion.status(found) == "cheapest", seed
        assert [each.job.kind for each in attempts].count("confirm") == 1
        assert all(sizes[each.job.candidate][0].monthly_cost <= truth[0] for each in attempts), seed
        assert sum(e.spent for e in attempts) <= search.estimates(sizes, estimate).at_most
        labs += len({each.job.candidate for each in attempts})
        candidates += len(sizes)
    assert labs < candidates


@pytest.mark.parametrize("limited", [False, True])
def test_whatever_goes_wrong_it_claims_only_what_is_true_and_keeps_to_the_limit(limited):
    statuses = set()
    for seed in SEEDS:
        rng, (sizes, needs) = random.Random(seed), world(seed)
        limit = rng.uniform(5, 80) if limited else math.inf

        def answer(job, brokers, rng=rng, needs=needs):
            # A lab of another size may flatter a cluster. Nothing makes one look worse than it is.
            flattered = rng.choice([0, 0, 1, 2]) * (job.kind == "measure")
            return rng.choices([truly(needs)(job, brokers + flattered), "unsure", None], [20, 2, 1])[0]

        found, attempts = play(sizes, answer, limit)
        statuses.add(status := conclusion.status(found))
        assert sum(each.spent for each in attempts) <= min(limit, search.estimates(sizes, estimate).at_most)
        best, truth = conclusion.chosen(found), exhaustive(sizes, needs)
        if status in ("cheapest", "unsure"):
            assert best.enough.brokers >= needs[best.name], seed
        if status == "cheapest":
            assert best.enough.monthly_cost == truth[0], seed
        elif truth and not (best and (best.name, best.enough.brokers) == truth[1:]):
            is_unconfirmed_and_too_small = best and best.enough.brokers < needs[best.name]
            still_open = [each.name for each in conclusion.cheaper_if_it_holds(found)]
            assert truth[1] in still_open or is_unconfirmed_and_too_small, seed
    assert statuses == {"cheapest", "unsure", "unconfirmed", "none"}


def line(price, least=3):
    return [Size(brokers=n, machines_cost=price * n) for n in range(least, 11)]


@pytest.mark.parametrize(("rival", "then"), [(10, ("a", 4)), (1.2, ("b", 3))])
def test_after_a_confirmation_that_misses_the_count_rises_or_the_runner_up_is_next(rival, then):
    def answer(job, brokers):
        return "missed" if (job.kind, job.candidate, brokers) == ("confirm", "a", 3) else "met"

    found, attempts = play({"a": line(1), "b": line(rival)}, answer)
    last = attempts[-1].job
    assert (last.kind, last.candidate, last.brokers) == ("confirm", *then)
    assert conclusion.status(found) == "cheapest"


def test_money_is_held_back_to_confirm_the_best_so_far():
    # a costs 5.4 to measure and 6.6 to confirm, and b 3.3 for each.
    sizes, needs = {"a": line(1), "b": line(1.9)}, {"a": 6, "b": 3}
    found, attempts = play(sizes, truly(needs), limit=15)
    assert [(each.job.kind, each.job.candidate) for each in attempts] == [("measure", "a"), ("confirm", "a")]
    assert conclusion.status(found) == "unsure"
    assert conclusion.chosen(play(sizes, truly(needs), limit=16)[0]).name == "b"


def test_settings_are_searched_once_on_the_first_candidate():
    _, attempts = play({"a": line(2), "b": line(1)}, truly({"a": 3, "b": 9}), optimize=True)
    assert [(each.job.kind, each.job.candidate) for each in attempts] == [
        *[("optimize", "b"), ("measure", "b"), ("measure", "a"), ("confirm", "a")]
    ]
