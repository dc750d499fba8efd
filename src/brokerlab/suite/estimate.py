"""How long a suite takes, and how much it writes and sends. These are guesses for planning, never results."""

import math
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

from brokerlab.errors import InputError
from brokerlab.inputs import units
from brokerlab.suite import mix, rates, search_runs
from brokerlab.suite.compound import header_bytes
from brokerlab.suite.model import FEWEST_REPEATS, Optimize, Point, Suite, holders, is_search, uses_kafka
from brokerlab.suite.optimize_rules import is_paced, most_restarts
from brokerlab.suite.shape import Shape
from brokerlab.suite.stages import count_stages, most_spares
from brokerlab.suite.tunable import section_of
from brokerlab.suite.twins import families, to_run

# What each broker is taken to write or read at `rate: max`, replicas included.
ASSUMED_BYTES_PER_S = 200_000_000
# Small records run out of CPU before they run out of bytes.
ASSUMED_RECORDS_PER_S = 1_000_000

_BETWEEN_TRIALS_S = 1.5
_GROUP_JOIN_S = 1.0
_RESTART_S = 20.0
_USUAL_PROBES = 6
# In a trial that `optimize` paces. Two or three are usual, but a cloud's deadline must outlast a tight bound.
_PACED_RUNS = 5
_AGENT_RESTART_S = 5.0
# The longest wait for agents that restart with other flags, beside brokers that are warm already.
AGENT_SETTLING_SECONDS = 60.0


@dataclass(frozen=True)
class Estimate:
    """The trials of the points that are not skipped, with every spare repeat. Deployment is not counted."""

    points: int
    trials: int
    stages: int
    seconds: float
    disk_bytes: int  # the most that one trial leaves on one broker, were nothing deleted
    produced_bytes: int  # from the load hosts to the brokers, before compression
    consumed_bytes: int  # from the brokers to the load hosts
    replicated_bytes: int  # between brokers
    settling_seconds: float = 0.0  # the part of `seconds` that is the longest wait for the JVMs to settle
    spending_seconds: float = 0.0  # and the part that is the longest wait for burst credits to run out

    @property
    def network_bytes(self) -> int:
        """All traffic."""
        return self.produced_bytes + self.consumed_bytes + self.replicated_bytes


def read_warmup_limit(value: Any) -> float:
    """`benchmark_warmup_limit`, in seconds."""
    try:
        if (seconds := float(units.seconds(str(value)))) < 0:
            raise ValueError("it cannot be negative.")
    except ValueError as error:
        raise InputError(
            f"benchmark_warmup_limit is {value!r}: {error} Give a time such as 5min, or 0 for no wait."
        ) from None
    return seconds


def estimate(suite: Suite, shape: Shape, twins: bool = True, warmup_limit: float = 0.0) -> Estimate:
    """The work in `suite`. Without `twins`, identical points each run.

    Every wait to settle is taken to last `warmup_limit`, shrunk with the suite.
    """
    if suite.optimize:
        return _of_search(suite, suite.optimize, shape, warmup_limit)
    points = [point for point in suite.points if not point.skipped]
    stages = count_stages(suite, shape.kafka_version, shape.own_brokers())
    running = _with_spares(points, shape) if twins else points
    work = _of_trials(suite, running, shape, _settling(running, stages, warmup_limit * suite.scale))
    restarting = max(0, stages - 1) * shape.brokers * _RESTART_S
    return replace(work, points=len(points), stages=stages, seconds=work.seconds + restarting)


def trial_seconds(suite: Suite, shape: Shape) -> float:
    """One trial of a suite that has `optimize`."""
    assert suite.base
    return _runs_in_trial(suite) * sum(_seconds(run, shape) for run in _runs(suite.base, shape))


def restart_seconds(suite: Suite, shape: Shape, warmup_limit: float) -> float:
    """One restart of a suite that has `optimize`, with the longest settling after it."""
    return sum(_restart(suite, shape, warmup_limit))


def _restart(suite: Suite, shape: Shape, warmup_limit: float) -> tuple[float, float]:
    """The restart itself, and the settling."""
    assert suite.optimize
    limit = warmup_limit * suite.scale
    if {section_of(each.key) for each in suite.optimize.space if each.restart} == {"client_jvm"}:
        return _AGENT_RESTART_S, min(limit, AGENT_SETTLING_SECONDS)
    return shape.brokers * _RESTART_S, limit


def _runs_in_trial(suite: Suite) -> int:
    return _PACED_RUNS if is_paced(suite) else 1


def _of_search(suite: Suite, optimize: Optimize, shape: Shape, warmup_limit: float) -> Estimate:
    """The whole budget, with every restart that it allows."""
    assert suite.base
    trial, (restart, settle) = trial_seconds(suite, shape), _restart(suite, shape, warmup_limit)
    trials = optimize.trials or math.floor((optimize.seconds or 0) / trial) + 1
    restarts = most_restarts(optimize.space, trials)
    if optimize.seconds:
        restarts = min(restarts, math.ceil(optimize.seconds / (restart + settle)))
    first = warmup_limit * suite.scale
    point = mix.changed(
        suite.base, repeats=trials * _runs_in_trial(suite), **_largest_topics(suite.base, optimize)
    )
    work = _of_trials(suite, [point], shape, first + restarts * settle)
    seconds = trials * trial + restarts * (restart + settle)
    if optimize.seconds:
        # Restarts come out of the budget, which is kept to within one trial and one restart.
        seconds = optimize.seconds + trial + min(1, restarts) * (restart + settle)
    seconds += first + work.spending_seconds
    return replace(work, trials=trials, stages=1 + restarts, seconds=seconds)


def _largest_topics(base: Point, optimize: Optimize) -> dict[str, int]:
    """The values of the space that make the most traffic."""
    found: dict[str, int] = {}
    for each in optimize.space:
        if (key := section_of(each.key)) in ("partitions", "replication_factor"):
            typed = (int(value) for value in each.values if value.isdigit())
            found[key] = max(found.get(key, 0), *typed, *(getattr(load, key) for load in mix.parts(base)))
    return found


def _of_trials(suite: Suite, running: list[Point], shape: Shape, settling: float) -> Estimate:
    """Every repeat of these points, as one stage."""
    seconds = disk = produced = consumed = replicated = 0.0
    loads = []
    for point in running:
        for run in _runs(point, shape):
            seconds += point.repeats * _seconds(run, shape)
            work = [(load, _written(load, shape)) for load in mix.parts(run) if uses_kafka(load)]
            # The workloads' partitions may all be on one broker.
            stored = (size * load.replication_factor / holders(load, shape.brokers) for load, size in work)
            disk = max(disk, sum(stored))
            loads += [(load, point.repeats * size) for load, size in work]
    # Only a cloud's machines, which may be your own hosts too, have limits that the lab knows.
    may_spend = shape.kind not in ("local", "external") and any(map(uses_kafka, running))
    spending = suite.spend_credits if may_spend else 0.0
    # Both take turns with the points' kinds of work, at up to full speed.
    loads += [
        (load, (settling + spending) / len(running) * _fastest(load, shape) / max(1, len(point.workloads)))
        for point in running
        for load in mix.parts(point)
        if uses_kafka(load)
    ]
    for point, written in loads:
        produced += written
        replicated += written * (point.replication_factor - 1)
        consumed += written * (point.consumer_groups if point.consumers else 0)
    trials = sum(point.repeats for point in running)
    traffic = (round(produced), round(consumed), round(replicated))
    seconds += settling + spending
    return Estimate(len(running), trials, 1, seconds, round(disk), *traffic, settling, spending)


def _settling(running: list[Point], stages: int, limit: float) -> float:
    """Once for each stage, and again whenever other flags or another client restart the agents."""
    by_flags: Counter[Hashable] = Counter()
    for point in running:
        by_flags[frozenset(point.client_jvm.items()), point.client_version] += point.repeats
    unusual = by_flags.total() - max(by_flags.values(), default=0)
    return stages * limit + min(2 * unusual, by_flags.total()) * min(limit, AGENT_SETTLING_SECONDS)


def _with_spares(points: list[Point], shape: Shape) -> list[Point]:
    """The points that run, with all that twins and `precision` can save spent on the longest trials."""
    running, members = to_run(points), families(points)
    sizes = Counter(point.sweep for point in points)
    repeats, places = {}, []
    for point in running:
        may_stop = any(each.precision for each in members[point.id])
        repeats[point.id] = min(point.repeats, FEWEST_REPEATS) if may_stop else point.repeats
        seconds = sum(_seconds(run, shape) for run in _runs(point, shape))
        places.append((-seconds, False, point.repeats - repeats[point.id], point.id))
        if point.slo or any(sizes[each.sweep] > 1 for each in members[point.id]):
            places.append((-seconds, True, most_spares(point), point.id))
    left = sum(point.repeats for point in points) - sum(repeats.values())
    for *_, room, name in sorted(places):
        repeats[name] += min(room, left)
        left -= min(room, left)
    return [
        p if p.repeats == repeats[p.id] else p.model_copy(update={"repeats": repeats[p.id]}) for p in running
    ]


def _runs(point: Point, shape: Shape) -> list[Point]:
    """The timed runs that make up one trial. A search is taken to reach full speed, in its bursts."""
    if not is_search(point):
        return [point]
    probe = search_runs.probe(point)
    if point.load_factor == "search":
        paced = [
            load for load in mix.parts(probe) if load.mode != "consume" and not isinstance(load.rate, str)
        ]
        used = sum(_speed(load, shape) * rates.peak_times(load) / _fastest(load, shape) for load in paced)
        probe = mix.at_factor(probe, max(1.0, 1 / used))
    return [*[probe] * _USUAL_PROBES, search_runs.hold(probe)]


def backlog_bytes(load: Point) -> float:
    """`backlog` counts values alone."""
    return load.backlog * (_record_bytes(load) / load.record_size)


def _record_bytes(load: Point) -> int:
    return load.record_size + header_bytes(load.headers)


def _fastest(load: Point, shape: Shape) -> float:
    """Bytes a second from the producers, at `rate: max`."""
    fastest = ASSUMED_BYTES_PER_S * holders(load, shape.brokers) / load.replication_factor
    return min(fastest, ASSUMED_RECORDS_PER_S * shape.load_hosts * _record_bytes(load))


def _speed(load: Point, shape: Shape) -> float:
    """A rate that was set is taken at its word, however far above the assumed ceiling."""
    return _fastest(load, shape) if isinstance(load.rate, str) else load.rate * _record_bytes(load)


def _seconds(run: Point, shape: Shape) -> float:
    """How long one run takes."""
    loads = mix.parts(run)
    filling = sum(backlog_bytes(load) / _fastest(load, shape) for load in loads)
    window = run.duration if run.workloads and run.duration else _window(run, shape)
    return _BETWEEN_TRIALS_S + (_GROUP_JOIN_S if run.consumers else 0) + filling + run.warmup + window


def _window(load: Point, shape: Shape) -> float:
    speed = min(_speed(load, shape), _fastest(load, shape))
    if load.mode == "consume":
        size = _record_bytes(load)
        working = backlog_bytes(load) / size * load.processing_time / max(1, load.consumers)
        reading = load.consumer_delay + max(backlog_bytes(load) / speed, working)
        return min(load.duration or float("inf"), reading)
    return load.duration or (load.records or 0) * _record_bytes(load) / speed


def _written(load: Point, shape: Shape) -> float:
    """The bytes that one load produces in one run."""
    if load.mode == "consume":
        return backlog_bytes(load)
    seconds = load.warmup + (load.duration or 0)
    if not isinstance(load.rate, str):
        seconds = rates.weighted_seconds(load, load.duration or 0) - rates.weighted_seconds(
            load, -load.warmup
        )
    counted = 0 if load.duration else (load.records or 0) * _record_bytes(load)
    return backlog_bytes(load) + _speed(load, shape) * seconds + counted
