"""Which settings a run's sweeps justify changing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from brokerlab.analysis import cautions, durability, figures, settings, stats, words
from brokerlab.analysis.results import Analysis, Measured
from brokerlab.analysis.settings import UNSET, Settings
from brokerlab.analysis.stats import Change, Estimate
from brokerlab.analysis.sweeps import Contest, Metric, Sweep, choices
from brokerlab.errors import InputError
from brokerlab.profile.load import Profile, load_profile
from brokerlab.results.model import Run

Goal = Literal["throughput", "latency"]
_CLIENT = ("producer", "consumer", "client_jvm")
_AS_GOOD_AS_SAME = 1e-12  # `unset` is the default, which is most likely what was in force
_TOPIC = ("topic", "partitions", "replication_factor")


@dataclass(frozen=True)
class Advice:
    key: str
    start: str  # the suite's own value, which may not have been measured
    before: str  # what the gain is over
    after: str
    metric: Metric
    gain: Change
    sweep: str
    driver: str
    note: str


@dataclass
class Recommendation:
    goal: Goal
    changes: list[Advice] = field(default_factory=list)
    left_alone: dict[str, str] = field(default_factory=dict)  # by key, why
    # By mode and driver, the point from which the first such change was measured.
    starts: dict[tuple[str, str], Measured] = field(default_factory=dict)
    cautions: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Entrant:
    measured: Measured
    settings: Settings
    figure: Estimate


def recommend(analysis: Analysis, sweeps: Sequence[Sweep], goal: Goal | None, trade: bool) -> Recommendation:
    """With `trade`, settings that bear on durability may change too."""
    run = analysis.run
    contests = [
        (sweep, each) for sweep in sweeps for each in sweep.contests if figures.uses_kafka(each.best.point)
    ]
    if goal is None:
        goal = "latency" if contests and all(each.metric == "p99" for _, each in contests) else "throughput"
    found = Recommendation(goal, cautions=cautions.of_run(run))
    base = settings.flat(run.suite.base) if run.suite.base else {}
    # Where several sweeps vary a key, the one whose work is most like the suite's base decides.
    contests.sort(key=lambda pair: sum(base.get(k) != words.plain(v) for k, v in pair[1].given.items()))
    decided: dict[str, str] = {}
    for sweep, contest in contests:
        if contest.metric == ("rate" if goal == "throughput" else "p99"):
            _judge(run, base, sweep.name, contest, trade, decided, found)
    changed = {advice.key for advice in found.changes}
    for sweep in sweeps:
        for key in choices(sweep.results[0].point):
            why = f"It has no two error-free points that measured {goal}."
            found.left_alone.setdefault(key, why if _tunable(key, "java") else "It describes the load.")
    found.left_alone = {key: why for key, why in found.left_alone.items() if key not in changed}
    return found


def _tunable(key: str, driver: str) -> bool:
    section = settings.section(key)
    return settings.is_cluster_side(key) or section in _TOPIC or (section in _CLIENT and driver != "wire")


def _judge(
    run: Run,
    base: Settings,
    sweep: str,
    contest: Contest,
    trade: bool,
    decided: dict[str, str],
    found: Recommendation,
) -> None:
    entrants = [
        _Entrant(each, settings.flat(each.point), figure)
        for each, figure in zip(contest.entrants, contest.estimates, strict=True)
    ]
    keys = list(choices(contest.best.point))
    wanted = {key: _starting_value(run, base, key, entrants[0].measured) for key in keys}
    start = min(
        entrants, key=lambda each: sum(_distance(each.settings.get(k, UNSET), wanted[k]) for k in keys)
    )
    reasons: dict[str, str] = {}
    allowed = [
        each for each in entrants if each is not start and _may_move(start, each, trade, decided, reasons)
    ]
    pick = _pick(start, allowed, contest.metric)
    for key in keys:
        before = start.settings.get(key, UNSET)
        if start.figure.n < 2:
            why = "One repeat cannot tell a gain from noise."
        else:
            why = f"No value beat {words.setting(key, before)} by more than the noise."
            if wanted[key] and _distance(before, wanted[key]) > _AS_GOOD_AS_SAME:
                why += f" The starting value ({wanted[key]}) was not measured: add it to the sweep."
        found.left_alone.setdefault(key, reasons.get(key, why))
    changes = list(_changes(sweep, contest.metric, entrants, start, pick, wanted)) if pick else []
    if changes:
        found.changes += changes
        found.starts.setdefault((start.measured.point.mode, start.measured.point.driver), start.measured)
    for key in {*keys, *(advice.key for advice in changes)} - reasons.keys():
        decided.setdefault(key, sweep)


def _changes(
    sweep: str,
    metric: Metric,
    entrants: Sequence[_Entrant],
    start: _Entrant,
    pick: _Entrant,
    wanted: dict[str, str | None],
) -> Iterator[Advice]:
    moved = settings.differing(start.settings, pick.settings)
    for key in moved:
        before, notes = start.settings.get(key, UNSET), []
        # A value's own gain is over the point that is the pick in all but that value.
        undone = pick.settings | {key: before}
        twin = next((each for each in entrants if not settings.differing(each.settings, undone)), None)
        if not twin:
            notes.append(f"Measured together with {words.listed(other for other in moved if other != key)}.")
        if key in wanted and _distance(before, wanted[key]) > _AS_GOOD_AS_SAME:
            origin = "is not known" if wanted[key] is None else f"({wanted[key]}) was not measured"
            notes.append(f"The starting value {origin}, so the gain is over {words.setting(key, before)}.")
        if key in _at_stake(start.settings, pick.settings):
            notes.append("This changes how safe the records are.")
        if gain := stats.change((twin or start).figure, pick.figure):
            after, driver = pick.settings.get(key, UNSET), pick.measured.point.driver
            yield Advice(
                key, wanted.get(key) or before, before, after, metric, gain, sweep, driver, " ".join(notes)
            )


def _may_move(
    start: _Entrant, to: _Entrant, trade: bool, decided: dict[str, str], reasons: dict[str, str]
) -> bool:
    """Notes in `reasons` why each key that may not move may not."""
    keys = settings.differing(start.settings, to.settings)
    driver = start.measured.point.driver
    refused = {key: f"The sweep {decided[key]} decided it." for key in keys if key in decided}
    for key in keys:
        if not _tunable(key, driver):
            client = settings.section(key) in _CLIENT
            refused[key] = (
                "The wire driver says nothing of a real client." if client else "It describes the load."
            )
    if not trade:
        why = "It bears on durability. Give --trade-durability to let it change."
        refused |= dict.fromkeys(_at_stake(start.settings, to.settings), why)
    reasons |= refused
    return not refused


def _at_stake(first: Settings, second: Settings) -> list[str]:
    keys = durability.at_stake(first, second)
    names = first.get("profile"), second.get("profile")
    if names[0] != names[1]:
        try:
            if durability.at_stake(*(_profile_settings(load_profile(name or "stock")) for name in names)):
                keys.append("profile")
        except InputError:
            keys.append("profile")  # what it holds can no longer be read
    return keys


def _profile_settings(profile: Profile) -> Settings:
    own = {
        f"{section}.{key}": str(value.value)
        for section, node in profile.sections.items()
        for key, value in node.mapping().items()
    }
    return (_profile_settings(profile.parent) if profile.parent else {}) | own


def _pick(start: _Entrant, others: Sequence[_Entrant], metric: Metric) -> _Entrant | None:
    """Of those that beat the start and are as good as the best, the one with the fewest changes."""
    sign = 1 if metric == "rate" else -1
    better = [
        each
        for each in others
        if sign * each.figure.mean > sign * start.figure.mean
        and stats.differ(start.figure, each.figure, len(others))
    ]
    if not better:
        return None
    best = max(better, key=lambda each: sign * each.figure.mean)
    return min(
        (each for each in better if not stats.differ(best.figure, each.figure)),
        key=lambda each: (len(settings.differing(start.settings, each.settings)), -sign * each.figure.mean),
    )


def _starting_value(run: Run, base: Settings, key: str, measured: Measured) -> str | None:
    """What the suite's base says, or else what was in force before the sweep."""
    if key in base:
        return base[key]
    if key == "profile":
        return run.profile
    section, _, name = key.partition(".")
    for host in run.cluster.group("kafka_broker") if run.cluster else []:
        value = host.settings.get(section, {}).get("heap_bytes" if key == "jvm.heap" else name)
        if key == "jvm.heap" and isinstance(value, int):
            return str(value >> 20 << 20)  # the JVM reports a few bytes more than it was given
        if isinstance(value, str | int):
            return words.plain(value)
    return _CLIENT_DEFAULTS.get(key) if measured.point.driver != "librdkafka" else None


# The Java client's defaults from 4.0 on, for the keys that are commonly swept.
_CLIENT_DEFAULTS = {
    "producer.acks": "all",
    "producer.batch.size": "16384",
    "producer.buffer.memory": "33554432",
    "producer.compression.type": "none",
    "producer.enable.idempotence": "true",
    "producer.linger.ms": "5",
    "producer.max.in.flight.requests.per.connection": "5",
    "consumer.fetch.max.bytes": "52428800",
    "consumer.fetch.max.wait.ms": "500",
    "consumer.fetch.min.bytes": "1",
    "consumer.max.partition.fetch.bytes": "1048576",
    "consumer.max.poll.records": "500",
}


def _distance(value: str, wanted: str | None) -> float:
    """0 for the starting value itself, and up to 1 for one that is nothing like it."""
    if value == wanted or (value == UNSET and wanted is None):
        return 0
    try:
        first, second = float(value), float(wanted or "")
    except ValueError:
        return _AS_GOOD_AS_SAME if value == UNSET else 1
    return abs(first - second) / ((abs(first) + abs(second)) or 1)
