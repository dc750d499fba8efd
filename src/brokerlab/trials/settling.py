"""What load settles a stage's JVMs, and whether they have settled. Figures from cold JVMs are biased."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from brokerlab.analysis import figures
from brokerlab.results.histogram import percentiles_ms
from brokerlab.results.model import Measurement
from brokerlab.suite import mix
from brokerlab.suite.client_defaults import client_default
from brokerlab.suite.model import Point, uses_kafka

# The share of a round for which a JVM's compiler threads may be at work. It is 1 while they have a queue.
QUIET = 0.25
# Until they are this far down, work at a set rate is driven at full speed: code is compiled by use.
_EASING = 0.45
# How far the figures of a round may be from those of the round before.
STEADY = 0.15
# With no compiler to watch, the figures are the only sign.
STEADY_ALONE = 0.05
# A short spell's p99 is far noisier than its rate, and counts for this much as a sign of movement.
_TAIL_WEIGHT = 0.25
_SPELL_SECONDS, _ROUND_SECONDS = 3.0, 4.0
_LONGEST_LOOK = 18.0  # seconds of load
_SMALL_BATCH = 32 * 1024
_LARGEST_BACKLOG = 2**28
_HURRIED_BATCHES = 32

_PRODUCER_PATHS = ("acks", "compression.type", "compression.codec", "enable.idempotence")
_TOPIC_PATHS = ("compression.type", "cleanup.policy", "flush.messages", "flush.ms")


def kinds(points: Iterable[Point], weight: Callable[[Point], tuple[float, ...]] | None = None) -> list[Point]:
    """A spell for each kind of work that takes other code paths: its heaviest point, cut short."""
    heaviest: dict[Hashable, Point] = {}
    weight = weight or _weight
    for point in points:
        kind = _kind(point)
        if kind not in heaviest or weight(point) > weight(heaviest[kind]):
            heaviest[kind] = point
    seconds = max(_SPELL_SECONDS, _ROUND_SECONDS / max(1, len(heaviest)))
    return [_spell(point, seconds) for point in heaviest.values()]


def _kind(point: Point) -> Hashable:
    if point.workloads:
        return frozenset(map(_kind, point.workloads.values()))
    return (
        point.driver,
        point.mode,
        point.keys == "none",
        point.replication_factor > 1,
        point.assignment,
        point.transaction_records is None,
        point.consumer.get("group.protocol"),
        # Small batches spend their time in the path of a request, and large ones in copying.
        int(point.producer.get("batch.size", 0)) <= _SMALL_BATCH,
        *(point.producer.get(key) for key in _PRODUCER_PATHS),
        *(point.topic.get(key) for key in _TOPIC_PATHS),
    )


def _weight(point: Point) -> tuple[float, int]:
    """Records a second. At one rate, smaller records make more calls for the bytes that they write."""
    return figures.set_rate(point) or math.inf, -point.record_size


def _spell(point: Point, seconds: float) -> Point:
    if point.load_factor == "search":
        point = mix.at_factor(point, 1.0)
    if point.workloads:
        own = {name: _spell(each, seconds) for name, each in point.workloads.items()}
        return mix.combine(next(iter(own.values())), own)
    point = mix.steady(point)
    changes = {
        "processing_time": 0.0,
        "warmup": 0.0,
        "duration": seconds,
        "records": None,
        "rate": "max" if point.rate == "search" else point.rate,
        "producers": 1 if point.producers == "search" else point.producers,
        "backlog": min(point.backlog, max(_LARGEST_BACKLOG, point.record_size)),
        "cache": "warm",
    }
    return point.model_copy(update=changes)


def _hurried(spell: Point) -> Point:
    """At full speed, with a small buffer: a slow cluster takes minutes to drain a full one of 32 MiB."""
    if spell.workloads:
        return mix.combine(spell, {name: _hurried(each) for name, each in spell.workloads.items()})

    def size(key: str) -> int:
        return int(spell.producer.get(key) or client_default(f"producer.{key}", spell, None) or 0)

    producer = dict(spell.producer)
    if spell.driver == "java":
        enough = max(2 * size("max.request.size"), _HURRIED_BATCHES * size("batch.size"))
        producer["buffer.memory"] = str(min(size("buffer.memory"), enough))
    return spell.model_copy(update={"rate": "max", "producer": producer})


@dataclass(frozen=True)
class _Seen:
    hurried: bool
    level: float  # the logarithm of a figure of which more is better
    seconds: float
    compiling: Mapping[str, float]  # by JVM, the share of the spell


class SettlingLoad:
    """Takes turns with the kinds of work. Call `next`, run that point, and give `add` what it measured."""

    def __init__(self, spells: Sequence[Point], may_hurry: bool) -> None:
        """`may_hurry` allows more load than the suite asked for, which only the lab's own cluster gets."""
        self._spells = list(spells)
        self._seen: list[list[_Seen]] = [[] for _ in spells]
        self._log: list[_Seen] = []
        self._turn = 0
        self._hurrying = may_hurry
        self._sees_brokers = False

    def next(self) -> Point:
        spell = self._spells[self._turn]
        return _hurried(spell) if self._hurries(spell) else spell

    def add(self, measured: Measurement, brokers: Mapping[str, float]) -> None:
        """`brokers` has the compiler's share of the spell on each host whose broker shows it."""
        spell = self._spells[self._turn]
        compiling = {f"the broker on {host}": share for host, share in brokers.items()} | {
            f"the generator on {each.host}": each.compiler_seconds / measured.window_seconds
            for each in measured.generators
            if each.compiler_seconds is not None
        }
        self._sees_brokers |= bool(brokers) or not uses_kafka(spell)
        seen = _Seen(self._hurries(spell), _level(spell, measured), measured.window_seconds, compiling)
        self._seen[self._turn].append(seen)
        self._log.append(seen)
        self._turn = (self._turn + 1) % len(self._spells)
        if all(self._seen) and self._busiest()[1] <= _EASING:
            self._hurrying = False

    def drop(self) -> None:
        """Give up the kind that `next` gave, which failed. Its recorded trials will say why."""
        del self._spells[self._turn], self._seen[self._turn]
        self._turn = self._turn % len(self._spells) if self._spells else 0

    def unsettled(self) -> str | None:
        """Why the wait should go on, or None."""
        if not self._spells:
            return None
        if not all(self._seen):
            return "not every kind of work had been run"
        name, share = self._busiest()
        if share > QUIET:
            return f"the JIT compiler of {name} was still at work {min(share, 1):.0%} of the time"
        moved = self._movement()
        if moved is None or any(each[-1].hurried for each in self._seen):
            return "there had been too few rounds of load to tell whether the figures still moved"
        if abs(moved) > math.log1p(STEADY if self._sees_brokers else STEADY_ALONE):
            return f"the figures were still moving, by {math.expm1(moved):+.0%} between rounds"
        return None

    def _hurries(self, spell: Point) -> bool:
        return self._hurrying and figures.set_rate(spell) is not None

    def _busiest(self) -> tuple[str, float]:
        """The JVM that compiled most in the last round, or for longer: a compiler's work comes in lumps."""
        wanted = min(_LONGEST_LOOK, sum(each.seconds for each in self._log) / 3)
        last: list[Mapping[str, float]] = []
        for each in reversed(self._log):
            if len(last) >= len(self._spells) and wanted <= 0:
                break
            last.append(each.compiling)
            wanted -= each.seconds
        names = {name for shares in last for name in shares}
        means = {name: fmean(shares[name] for shares in last if name in shares) for name in sorted(names)}
        return max(means.items(), key=lambda each: each[1], default=("", 0.0))

    def _movement(self) -> float | None:
        """From earlier rounds to the latest, over the kinds that have been run often enough as they are."""
        changes = []
        for seen in self._seen:
            levels = [each.level for each in seen if not each.hurried]
            # With no compiler to watch, a slow climb shows only between longer stretches.
            span = 1 if self._sees_brokers else max(3, len(levels) // 3)
            if len(levels) >= 2 * span:
                changes.append(fmean(levels[-span:]) - fmean(levels[-2 * span : -span]))
        return fmean(changes) if changes else None


def _level(spell: Point, measured: Measurement) -> float:
    level = math.log(max(figures.records_per_s(figures.main_flow(spell, measured)), 1e-3))
    latency = figures.main_latency(measured)
    if measured.offered_rate and latency and (p99 := percentiles_ms(latency.histograms).get("p99")):
        level -= _TAIL_WEIGHT * math.log(p99)
    return level
