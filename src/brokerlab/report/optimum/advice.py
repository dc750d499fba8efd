"""A search's answer as a `Recommendation`, which report/advice.py writes out."""

from collections.abc import Iterator
from typing import Literal

from brokerlab.analysis import carried, cautions, naming, recommend, settings
from brokerlab.analysis.recommend import Advice, Recommendation
from brokerlab.analysis.settings import UNSET
from brokerlab.analysis.starts import starting_value
from brokerlab.analysis.sweeps import speed
from brokerlab.kafka_keys import risk
from brokerlab.kafka_keys.risk import Risk
from brokerlab.profile.jvm import HEAPS
from brokerlab.report.optimum import words
from brokerlab.report.optimum.answer import Answer
from brokerlab.suite.tunable import is_tunable

_METRICS: dict[str, Literal["p99", "cpu"]] = {"latency": "p99", "cpu": "cpu"}


def recommendation(answer: Answer) -> Recommendation:
    found = Recommendation(
        answer.goal,
        cautions=[*words.doubts(answer), *cautions.of_run(answer.run)],
        together=words.together(answer),
    )
    if not answer.finished:
        return found
    if (verdict := answer.verdict) and verdict.status != "met":
        found.bounds.append(f"The slo of the recommended settings is {verdict.status}. {verdict}")
    if answer.winner and (measured := answer.start.measured or answer.winner.measured):
        found.changes = list(_changes(answer))
        point = measured.point
        names = "-".join(point.workloads)
        found.starts[("mix", names) if names else (point.mode, point.driver)] = measured
    for key in (key for key in answer.starts if key not in answer.outcome.changes):
        dropped = answer.outcome.dropped.get(key)
        found.left_alone[key] = (
            f"The best settings found had {dropped}, and did as well without it."
            if dropped
            else "No change of it was confirmed."
        )
    recommend.carry(answer.run, [], {}, found)
    return found


def _changes(answer: Answer) -> Iterator[Advice]:
    """From the two points as they ran, so that a mix's default is given for each workload that it moved."""
    assert answer.winner
    assert answer.winner.measured
    run, asked, point = answer.run, answer.outcome.changes, answer.winner.point
    old, new = settings.flat(answer.start.point), settings.flat(point)
    metric = _METRICS.get(answer.goal) or speed([answer.winner.measured])
    at_stake = recommend.at_stake(old, new)
    for key in settings.differing(old, new):
        searched = key if key in asked else naming.split(key)[1]
        # The rest follow from the changes in the lab only, such as a time that was cut to fit the disks.
        if searched not in asked and not is_tunable(key, "java"):
            continue
        section, _, name = key.partition(".")
        shrunk = run.suite.scale < 1 and section in ("jvm", "client_jvm") and name in HEAPS
        # The start's `varied` has the values that were in force, but a heap among them was shrunk again.
        shown = None if shrunk else answer.start.point.varied.get(searched)
        known = old if shown is None else {key: naming.plain(shown)} | old
        before = starting_value(run, known, key, point) or UNSET
        after = new.get(key, UNSET)
        notes = ["It was set along with the other changes."] * (searched not in asked)
        notes += [recommend.DURABILITY_NOTE] * (key in at_stake)
        yield Advice(
            key=key,
            start=before,
            before=before,
            after=after,
            metric=metric,
            gain=None,
            sweep=point.sweep,
            driver=recommend.driver_of(point, key),
            note=" ".join([*notes, *_risks(key, before, after)]),
            typed=carried.typed(run.suite, point.id, key) or (asked.get(key) if shrunk else None),
        )


def _risks(key: str, before: str, after: str) -> Iterator[str]:
    section, _, name = naming.split(key)[1].partition(".")
    rolled_out = settings.is_cluster_side(key)
    if rolled_out and after == UNSET:
        yield "A rollout leaves an unset key as it is, so remove it from production yourself."
    if not (rolled_out or section == "topic") or not risk.is_known(section, name, after):
        return
    old, new = (None if each == UNSET else each for each in (before, after))
    if (kind := risk.of_change(section, name, old, new)) is Risk.SAFE:
        return
    yield f"It {kind.value}: {risk.reason(section, name, old, new)}."
    if rolled_out:
        when = "" if kind is Risk.LOSES_DATA else " if it does not fit what is in use"
        yield f"A rollout refuses it{when}, unless rollout_accept_risky names {name}."
