"""On made-up clusters whose limits are known, `capacity`'s ranges cover the truth, and are of use.

`pytest -s` prints the figures. CAPACITY_CLUSTERS sets how many clusters each way of measuring meets.
"""

import math
import os
from dataclasses import dataclass

import numpy as np
import pytest

from brokerlab.analysis.capacity import Target, plan
from brokerlab.analysis.results import analyse
from brokerlab.results.model import Flow, Measurement, SearchStep, Trial
from brokerlab.suite.model import Point
from tests.support import runs

CLUSTERS = int(os.environ.get("CAPACITY_CLUSTERS", "200"))
LOG_BYTES = 1.015  # for each byte of value
UTILISATION = 0.8


@dataclass
class Truth:
    """Three brokers, in MB/s of 1,000-byte records with three replicas."""

    random: np.random.Generator
    fixed: float
    cpu_limit: float
    disk_limit: float
    bend: float  # under 1, each further byte costs less

    @property
    def capacity(self):
        return min(self.cpu_limit, self.disk_limit)

    def noise(self, size):
        """With heavy tails: Student's t with five degrees of freedom."""
        return math.exp(size * self.random.standard_t(5) * math.sqrt(3 / 5))

    def trial(self, point, repeat, mb_per_s, full=False, **fields):
        cpu = (self.fixed + (1 - self.fixed) * (mb_per_s / self.cpu_limit) ** self.bend) * self.noise(0.05)
        seen = {"cpu_cores": 4, "broker_cpu_cores": 4 * min(cpu, 1)}
        if full and self.cpu_limit < self.disk_limit:
            seen["broker_cpu_cores"] = 3.95
        elif full:
            seen = {"cpu_cores": 4, "broker_cpu_cores": 4 * min(cpu, 0.8), "disk_busy": 1}
            seen |= {"disk_write_bytes_per_s": 1e8, "produce_local_ms": 80, "produce_requests_per_s": 100}
        seen["records_in_per_s"] = mb_per_s * 1000 / 3
        seen["bytes_in_per_s"] = mb_per_s * 1e6 / 3 * LOG_BYTES * self.noise(0.003)
        flow = Flow(records=round(mb_per_s * 20_000), bytes=round(mb_per_s * 20_000) * 1000, seconds=20)
        latency = fields.pop("latency", None)
        return Trial(
            point=point.id,
            repeat=repeat,
            started=runs.STARTED,
            ended=runs.STARTED,
            status="ok",
            measurement=Measurement(
                window_start=0, window_seconds=20, load_seconds=25, produced=flow, produce_latency=latency
            ),
            metrics={f"broker-{n}": {name: [value] for name, value in seen.items()} for n in (1, 2, 3)},
            **fields,
        )


def set_rates(*shares):
    def measure(truth):
        rates = [round(share * truth.capacity * 1000) for share in shares]
        points = runs.sweep("ramp", "rate", rates, record_size=1000)
        trials = [truth.trial(point, n, point.rate / 1000) for n in range(3) for point in points]
        return points, trials, truth.capacity

    return measure


def full_speed(count, repeats):
    def measure(truth):
        points = runs.sweep("idle", "producer.retry.backoff.ms", range(count), record_size=1000)
        trials = [
            truth.trial(point, n, truth.capacity * truth.noise(0.12), full=True)
            for n in range(repeats)
            for point in points
        ]
        return points, trials, truth.capacity

    return measure


def search(truth):
    point = Point(record_size=1000, rate="search", slo={"p99": 0.05})
    knee, trials = truth.capacity * truth.random.uniform(0.5, 0.9), []
    for repeat in range(3):
        held = knee * truth.noise(0.05) / truth.random.uniform(1, 1.04)
        tried = [(truth.capacity, False, False), (held * 1.04, False, False), (held, True, True)]
        steps = [
            SearchStep(value=v * 1000, records_per_s=v * 1000, held=h, why="", confirming=c)
            for v, h, c in tried
        ]
        latency = runs.measurement(point, 1).produce_latency
        trials.append(truth.trial(point, repeat, held, search=steps, latency=latency))
    return [point], trials, knee


# How it is measured, the bend of its CPU, and the most that the median of high over low may be.
WAYS = {
    "one light rate": (set_rates(0.05), 1, math.inf),
    "three light rates": (set_rates(0.05, 0.1, 0.15), 1, math.inf),
    "a ramp to 80%": (set_rates(0.2, 0.5, 0.8), 1, 1.5),
    "a ramp to 50%, with batches that grow": (set_rates(0.1, 0.3, 0.5), 0.75, 2.2),
    "full speed, 5 repeats": (full_speed(1, 5), 1, 1.4),
    "the fastest of four alike": (full_speed(4, 3), 1, 1.8),
    "a search within a bound": (search, 1, 1.4),
}


@pytest.mark.parametrize("way", WAYS)
def test_the_ranges_cover_the_truth(way):
    measure, bend, widest = WAYS[way]
    random, cluster = np.random.default_rng(list(WAYS).index(way)), runs.cluster()
    covered, sized, disk, widths = [], [], [], []
    for _ in range(CLUSTERS):
        cpu_limit = random.uniform(30, 300)
        truth = Truth(random, random.uniform(0.02, 0.4), cpu_limit, cpu_limit * random.uniform(0.6, 3), bend)
        points, trials, capacity = measure(truth)
        baselines = runs.baselines(disk=truth.disk_limit * LOG_BYTES * truth.noise(0.02), network=5000)
        wanted = capacity * random.uniform(1, 4)
        run = runs.run(points, cluster=cluster, baselines=baselines)
        found = plan(analyse(run, trials), Target(mb_per_s=wanted, retention_seconds=1))
        up = found.scenarios[0]
        low, high = up.capacity_mb_per_s, up.capacity_mb_per_s_high or math.inf
        covered.append(low <= capacity <= high)
        widths.append(high / low)
        disk.append(found.stored_bytes_low <= wanted * 3e6 * LOG_BYTES <= found.stored_bytes)
        if up.brokers_needed:
            sized.append(
                up.brokers_needed_low <= math.ceil(3 * wanted / capacity / UTILISATION) <= up.brokers_needed
            )
    print(
        f"\n{way}: capacity {np.mean(covered):.1%}, disk {np.mean(disk):.1%}, "
        f"brokers {sum(sized)} of {len(sized)}, high over low {np.median(widths):.2f}"
    )
    # Two standard errors under 95%.
    least = 0.95 - 2 * math.sqrt(0.95 * 0.05 / CLUSTERS)
    assert np.mean(covered) >= least
    assert np.mean(disk) >= least
    assert sum(sized) >= least * len(sized)
    assert np.median(widths) <= widest
    if math.isfinite(widest):
        assert len(sized) >= 0.75 * CLUSTERS
