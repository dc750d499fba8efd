"""The order of a run's trials, and which settings need a stage of their own."""

import random
import re
from collections.abc import Iterator, Sequence
from typing import Any

from brokerlab.kafka_keys import is_dynamic
from brokerlab.profile.jvm import UNSET
from brokerlab.results.model import Stage
from brokerlab.suite.model import Point, Suite
from brokerlab.suite.twins import to_run

# Those that need a restart come first, so that sorting puts stages that differ in the others side by side.
_SECTIONS = ("jvm", "broker", "zookeeper", "disk", "kernel")
# Two settings that change nothing stay open for ever, and must not take every spare.
_MOST_SPARES_PER_REPEAT = 2
_THREAD_POOLS = re.compile(
    r".*(\.threads|\.threads\.per\.data\.dir|\.thread\.pool\.size)|num\.replica\.fetchers"
)


def schedule(suite: Suite, seed: int, kafka_version: str) -> list[Stage]:
    """Every repeat of every point that is not skipped, once. Of identical points, only the first is run.

    Stages are visited forward with the first half of the repeats, then backward with the rest, so a slow
    drift weighs on all alike and shows in their intervals. In a visit, each round of repeats is shuffled.
    """
    shuffler = random.Random(seed)
    return [
        Stage(overrides=overrides, trials=list(_rounds(repeats, shuffler)))
        for overrides, repeats in _visits(suite, kafka_version)
    ]


def count_stages(suite: Suite, kafka_version: str) -> int:
    """How many stages `schedule` would give."""
    return len(_visits(suite, kafka_version))


def most_spares(point: Point) -> int:
    """How many spare repeats a point may get. One repeat asks for no interval, and so for no contest."""
    if point.ramp or "search" in (point.rate, point.producers) or point.repeats < 2:
        return 0
    return _MOST_SPARES_PER_REPEAT * point.repeats


def live_settings(point: Point, kafka_version: str) -> dict[str, str]:
    """The point's broker settings that are changed on running brokers, trial by trial."""
    # Deleting a dynamic value falls back to the file's, so `unset` has to be done in the file.
    return {
        key: value for key, value in point.broker.items() if value != UNSET and is_dynamic(key, kafka_version)
    }


def stage_overrides(point: Point, kafka_version: str) -> dict[str, Any]:
    """The point's other host settings, without empty sections."""
    live = live_settings(point, kafka_version)
    overrides: dict[str, Any] = {"profile": point.profile}
    overrides |= {section: getattr(point, section) for section in _SECTIONS}
    overrides["broker"] = {key: value for key, value in point.broker.items() if key not in live}
    return {section: values for section, values in overrides.items() if values}


def steps(key: str, current: str | None, wanted: str) -> list[str]:
    """The values to set in turn, ending at `wanted`. A thread pool may only halve or double at once."""
    if not _THREAD_POOLS.fullmatch(key) or not (current and current.isdigit() and wanted.isdigit()):
        return [wanted]
    size, goal = int(current), int(wanted)
    values = []
    while size and goal and not size <= 2 * goal <= 4 * size:
        size = size * 2 if goal > size else (size + 1) // 2
        values.append(str(size))
    return [*values, wanted]


def _visits(suite: Suite, kafka_version: str) -> list[tuple[dict[str, Any], list[tuple[Point, range]]]]:
    groups: dict[tuple[Any, ...], tuple[dict[str, Any], list[Point]]] = {}
    for point in to_run(suite.points):
        overrides = stage_overrides(point, kafka_version)
        settings = (tuple(sorted(overrides.get(section, {}).items())) for section in _SECTIONS)
        groups.setdefault((point.profile or "", *settings), (overrides, []))[1].append(point)
    ordered = [groups[key] for key in sorted(groups)]
    if not ordered:
        return []
    *passed_twice, (turning, at_the_turn) = ordered
    forward = [(overrides, [(p, range(_half(p))) for p in points]) for overrides, points in passed_twice]
    backward = [
        (overrides, [(p, range(_half(p), p.repeats)) for p in points if p.repeats > 1])
        for overrides, points in reversed(passed_twice)
    ]
    visits = [*forward, (turning, [(p, range(p.repeats)) for p in at_the_turn]), *backward]
    return [(overrides, repeats) for overrides, repeats in visits if repeats]


def _half(point: Point) -> int:
    return (point.repeats + 1) // 2


def _rounds(repeats: Sequence[tuple[Point, range]], shuffler: random.Random) -> Iterator[tuple[str, int]]:
    """Each round has one trial of every point that has a repeat left. A ramp's steps move as one."""
    rounds: dict[int, dict[str, list[tuple[str, int]]]] = {}
    for point, numbers in repeats:
        for turn, repeat in enumerate(numbers):
            block = f"ramp {point.sweep}" if point.ramp else f"point {point.id}"
            rounds.setdefault(turn, {}).setdefault(block, []).append((point.id, repeat))
    for by_name in rounds.values():
        blocks = list(by_name.values())
        shuffler.shuffle(blocks)
        for trials in blocks:
            yield from trials
