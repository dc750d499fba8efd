import pytest

from brokerlab.analysis.ceiling import Ceilings
from brokerlab.results.model import Generator
from brokerlab.suite.model import Point
from tests.support import runs

REQUESTS = {"produce_requests_per_s": 100}
BUSY_DISK = {"disk_busy": 0.99, "disk_write_bytes_per_s": 195e6}
CAPPED = [Generator(host="load-1", cpu_seconds=0.49 * runs.SECONDS, cores=4, busiest_thread=0.3)]


def measure(point, trials):
    return runs.measured(point, trials, baselines=runs.baselines())


@pytest.mark.parametrize(
    ("expected", "seen", "fields"),
    [
        ("broker_cpu", {"broker_cpu_cores": 3.8, "cpu_busy": 0.98}, {}),
        ("broker_cpu", {"broker_cpu_cores": 0.49, "cpu_cores": 0.5, "cpu_throttled": 0.9}, {}),
        ("disk", BUSY_DISK | REQUESTS | {"produce_local_ms": 40, "produce_total_ms": 45}, {}),
        ("network", {"network_in_bytes_per_s": 960e6}, {}),
        ("quota", REQUESTS | {"produce_throttle_ms": 30}, {}),
        ("replication", REQUESTS | {"produce_remote_ms": 45, "produce_total_ms": 47}, {}),
        ("load_generator", {"load": {"cpu_cores": 0.5, "cpu_throttled": 0.9}}, {"generators": CAPPED}),
        ("unknown", {}, {}),
        # The page cache is taking the load: the disk is busy, and nothing waits for it.
        ("unknown", BUSY_DISK | REQUESTS | {"produce_local_ms": 0.3, "produce_total_ms": 0.5}, {}),
    ],
)
def test_a_clear_bottleneck_is_named_with_evidence(expected, seen, fields):
    limit = measure(Point(), runs.trials(Point(), 50_000, seen=runs.metrics(**seen), **fields)).limit
    assert limit.name == expected
    assert any(char.isdigit() for char in limit.evidence)


def test_a_rate_that_was_held_is_the_limit_and_one_that_was_missed_is_not():
    point, seen = Point(rate=50_000), runs.metrics(broker_cpu_cores=3.8)
    assert measure(point, runs.trials(point, 50_000, seen=seen)).limit.name == "offered_rate"
    assert measure(point, runs.trials(point, 40_000, seen=seen)).limit.name == "broker_cpu"
    held, missed = (runs.trials(point, rate, seen=seen) for rate in (50_000, 40_000))
    assert measure(point, [*held[:-1], missed[-1]]).limit.name == "unknown"


def test_repeats_that_disagree_give_unknown():
    seen = [runs.metrics(broker_cpu_cores=3.8), runs.metrics(network_in_bytes_per_s=960e6)]
    assert measure(Point(), [runs.trial(Point(), n, 500, seen[n]) for n in (0, 1)]).limit.name == "unknown"


@pytest.mark.parametrize(
    ("point", "disk", "network"),
    [
        # Six brokers, disks of 200 MB/s and links of 1,000. With no consumers, 3 bytes come in and 2 go out.
        (Point(), 200 * 6 / 3, 1000 * 6 / 3),
        (Point(mode="end_to_end", consumers=1), 400, 1000 * 6 / 3),
        (Point(mode="end_to_end", consumers=2, consumer_groups=18), 400, 1000 * 6 / 20),
        (Point(replication_factor=1), 1200, 6000),
        # Only two brokers hold this topic.
        (Point(partitions=1, replication_factor=2), 200 * 2 / 2, 1000 * 2 / 2),
        (Point(mode="consume", consumers=1, partitions=2), None, 2000),
        (Point(mode="consume", consumers=1, partitions=2, cache="cold"), 800, 2000),
    ],
)
def test_ceilings_worked_on_paper(point, disk, network):
    found = Ceilings(runs.cluster(6), runs.baselines(brokers=6)).of(point)
    assert (found.disk, found.network) == pytest.approx((disk, network))
    assert found.mb_per_s == pytest.approx(min(disk or network, network))


def test_the_share_of_the_ceiling_is_counted_after_compression():
    point = Point(record_size=1000, producer={"compression.type": "lz4"})
    assert measure(point, runs.trials(point, 200_000, compression_ratio=2)).ceiling_share == pytest.approx(
        0.5
    )
    assert measure(point, runs.trials(point, 200_000)).ceiling_share is None


def test_local_brokers_share_one_disk_and_no_baseline_gives_no_ceiling():
    assert Ceilings(runs.cluster(kind="local"), runs.baselines(300, None, 1)).of(Point()).mb_per_s == 100
    assert Ceilings(runs.cluster(), []).of(Point()) is None
