"""Clusters whose true figures are known: made-up ones, and one fitted to a real sweep."""

import csv
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from brokerlab.analysis.variances import Floats
from brokerlab.optimize.grid import Flags, Rows
from brokerlab.optimize.model import Changes
from brokerlab.suite.model import Dimension


@dataclass(frozen=True)
class Truth:
    figure: Floats
    strain: Floats | None = None
    broken: Flags | bool = False  # the trial fails


@dataclass(frozen=True)
class Surface:
    """`truth` takes a column for each active key: the places of its values."""

    name: str
    noise: float
    active: tuple[Dimension, ...]
    inert: tuple[Dimension, ...]
    truth: Callable[..., Truth]
    higher_is_better: bool = True

    @property
    def space(self) -> tuple[Dimension, ...]:
        return self.active + self.inert

    def at(self, changes: Changes) -> tuple[float, float | None, bool]:
        """The true figure and strain, and whether a trial fails."""
        places = [it.values.index(changes[it.key]) if it.key in changes else it.start for it in self.active]
        found = self.truth(*np.array(places))
        return float(found.figure), None if found.strain is None else float(found.strain), bool(found.broken)

    @cached_property
    def optimum(self) -> float:
        """The best figure of all the settings that work and keep the bound."""
        found = self.truth(*np.indices([len(each.values) for each in self.active]))
        good = np.logical_not(found.broken) & (True if found.strain is None else found.strain <= 1)
        figures = np.where(good, found.figure, np.nan)
        return float(np.nanmax(figures) if self.higher_is_better else np.nanmin(figures))

    def share(self, changes: Changes) -> float:
        """Of the optimum. Settings that fail or miss the bound are worth nothing."""
        figure, strain, broken = self.at(changes)
        if broken or (strain or 0) > 1:
            return 0.0
        return figure / self.optimum if self.higher_is_better else self.optimum / figure


def key(name: str, size: int, start: int, ordered: bool = True) -> Dimension:
    values = tuple(str(place) for place in range(size))
    return Dimension(
        key=name, values=values, ordered=ordered, restart=name.startswith("broker."), start=start
    )


def idle(clients: int, brokers: int = 0) -> tuple[Dimension, ...]:
    sections = ["producer"] * clients + ["broker"] * brokers
    sizes = itertools.cycle([5, 3, 6, 2])
    return tuple(
        key(f"{section}.idle{n}", size, size // 2, ordered=size > 3)
        for n, (section, size) in enumerate(zip(sections, sizes, strict=False))
    )


BATCH, LINGER = key("producer.batch", 9, 2), key("producer.linger", 7, 1)
CODEC, FLIGHT = key("producer.codec", 5, 0, ordered=False), key("producer.flight", 5, 4)
BUFFER, SOCKET = key("producer.buffer", 6, 2), key("producer.socket", 6, 1)
THREADS, HEAP = key("broker.threads", 6, 1), key("broker.heap", 5, 1)
COLLECTOR = key("broker.collector", 3, 0, ordered=False)


def _peak(place: Rows | Floats, at: float, width: float, depth: float) -> Floats:
    """1 at its top, and `depth` less far from it."""
    return np.asarray(1 - depth * (1 - np.exp(-(((place - at) / width) ** 2))))


def _rise(place: Rows, half: float, depth: float) -> Floats:
    """It levels off at 1, from `depth` less."""
    return np.asarray(1 - depth / (1 + np.exp(1.2 * (place - half))))


def _smooth(batch: Rows, linger: Rows, codec: Rows, buffer: Rows, socket: Rows) -> Truth:
    clients = _peak(batch, 6, 4, 0.6) * _peak(linger, 3, 3, 0.3) * np.take([1, 0.6, 1.15, 1.3, 1.2], codec)
    return Truth(clients * _rise(buffer, 1.5, 0.25) * _peak(socket, 4, 3, 0.15))


def _cliffs(batch: Rows, linger: Rows, codec: Rows, buffer: Rows, flight: Rows) -> Truth:
    """Larger batches gain until they outgrow the buffer, so the best settings are at an edge."""
    edges = np.where(batch > buffer + 2, 0.3, 1) * np.where(linger > 4, 0.5, 1) * np.where(flight < 1, 0.4, 1)
    gains = 1.13**batch * 1.04**linger * 0.97**buffer
    return Truth(gains * edges * np.take([1, 0.5, 1.1, 1.25, 1.05], codec))


def _ledges(batch: Rows, linger: Rows, codec: Rows, buffer: Rows, socket: Rows) -> Truth:
    """Cliffs of other shapes than the search's model has: a curved one, and one in a corner of three keys."""
    edges = np.where((batch + 1) * (linger + 2) > 36, 0.4, 1) * np.where(
        (codec > 2) & (buffer < 3) & (batch > 3), 0.3, 1
    )
    gains = 1.11**batch * 1.07**linger * _rise(socket, 1.5, 0.2)
    return Truth(gains * edges * np.take([1, 0.6, 1.05, 1.25, 1.2], codec))


def _interactions(batch: Rows, linger: Rows, codec: Rows, flight: Rows) -> Truth:
    """A batch fills only with enough linger, and a codec pays only on full batches."""
    filled = np.minimum(batch, 1 + 1.4 * linger)
    packed = np.take([1, 0.5, 0.9, 0.9, 0.6], codec) + filled / 8 * np.take([0, 0.3, 0.3, 0.5, 1.1], codec)
    waiting = 1 - 0.07 * np.maximum(linger - 0.6 * batch, 0)
    return Truth(1.1**filled * packed * waiting * _peak(flight + filled / 2, 5, 3, 0.35))


def _restarts(batch: Rows, linger: Rows, codec: Rows, threads: Rows, heap: Rows, collector: Rows) -> Truth:
    """The least heap kills the broker, as does the next with many threads."""
    clients = _rise(batch, 3, 0.5) * _peak(linger, 3, 3, 0.2) * np.take([1, 0.6, 1.1, 1.25, 1.15], codec)
    brokers = _peak(threads, 3.5, 2.5, 0.4) * _rise(heap, 1, 0.3) * np.take([1, 1.1, 0.85], collector)
    return Truth(clients * brokers, broken=(heap == 0) | ((heap == 1) & (threads > 3)))


def _bound(batch: Rows, linger: Rows, codec: Rows, flight: Rows) -> Truth:
    """What raises the rate raises the latency, and the fastest settings are far over the bound."""
    rate = _rise(batch, 3, 0.6) * _rise(linger, 1.5, 0.35) * _rise(flight, 0, 0.4)
    latency = (6 + 1.9**linger + 0.5 * 1.6**batch) * (0.7 + 0.1 * flight)
    rate, latency = (
        rate * np.take([1, 0.7, 1.1, 1.25, 1.3], codec),
        latency * np.take([1, 2, 1, 1, 1.5], codec),
    )
    return Truth(rate, latency / 25)


def _latency(batch: Rows, linger: Rows, codec: Rows, threads: Rows, collector: Rows) -> Truth:
    """The start misses the bound. Small batches with a slow codec fall behind the set rate."""
    queueing = 30 * 0.6**batch * 0.75**linger * np.take([1, 2.5, 0.9, 0.7, 1.2], codec)
    p99 = (4 + 0.5 * 1.8**linger + queueing) / _peak(threads, 3, 2.5, 0.4) * np.take([1, 1.3, 0.7], collector)
    return Truth(p99, p99 / 13, broken=queueing > 25)


def _flat() -> Truth:
    return Truth(np.array(1.0))


_SWEPT = {
    "producer.batch.size": ("1024", "4096", "16384", "65536", "262144"),
    "producer.linger.ms": ("0", "5", "50"),
    "producer.compression.type": ("none", "gzip", "snappy", "lz4", "zstd"),
    "producer.max.in.flight.requests.per.connection": ("1", "5"),
}


def _terms(batch: Rows, linger: Rows, codec: Rows, flight: Rows) -> Floats:
    """A cubic in the batch size, and each other key's values, each with a parabola in it."""
    size = batch / 2 - 1
    kinds = [linger == 1, linger == 2, flight == 1, *(codec == place for place in range(5))]
    return np.stack([size**3, *(kind * size**power for kind in kinds for power in range(3))], axis=-1)


@cache
def _fitted() -> Floats:
    """By least squares on the logarithm of the rate."""
    with Path(__file__).with_name("sweep.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(line for line in file if not line.startswith("#")))
    terms = _terms(*(np.array([values.index(row[name]) for row in rows]) for name, values in _SWEPT.items()))
    return np.linalg.lstsq(terms, np.log([float(row["records_per_s"]) for row in rows]))[0].astype(float)


def _measured(*columns: Rows) -> Truth:
    return Truth(np.exp(_terms(*columns) @ _fitted()))


_POOR_START = tuple(
    Dimension(key=name, values=values, ordered="compression" not in name, restart=False, start=0)
    for name, values in _SWEPT.items()
)

SURFACES = {
    each.name: each
    for each in (
        Surface("smooth", 0.05, (BATCH, LINGER, CODEC, BUFFER, SOCKET), idle(3), _smooth),
        Surface("cliffs", 0.10, (BATCH, LINGER, CODEC, BUFFER, FLIGHT), idle(3), _cliffs),
        Surface("ledges", 0.10, (BATCH, LINGER, CODEC, BUFFER, SOCKET), idle(3), _ledges),
        Surface("interactions", 0.15, (BATCH, LINGER, CODEC, FLIGHT), idle(4), _interactions),
        Surface("restarts", 0.10, (BATCH, LINGER, CODEC, THREADS, HEAP, COLLECTOR), idle(4, 2), _restarts),
        Surface("bound", 0.10, (BATCH, LINGER, CODEC, FLIGHT), idle(4), _bound),
        Surface("latency", 0.15, (BATCH, LINGER, CODEC, THREADS, COLLECTOR), idle(2, 1), _latency, False),
        Surface("measured", 0.15, _POOR_START, idle(4), _measured),
        Surface("flat", 0.10, (), idle(4, 2), _flat),
    )
}
