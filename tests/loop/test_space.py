from hypothesis import given, settings
from hypothesis import strategies as st

from brokerlab.suite.model import Point
from brokerlab.trials.space import GIB, Disk, nearly_full, with_retention


def disk(free, total=100):
    return [Disk("broker1", "/data", int(free * GIB), total * GIB)]


def test_a_trial_is_stopped_in_time_for_how_fast_it_writes():
    assert nearly_full(disk(4), disk(4.1), 1, 2 * GIB) is None
    assert "/data on broker1 is nearly full" in nearly_full(disk(4), disk(5), 1, 2 * GIB)
    assert nearly_full(disk(1.9), [], 0, 2 * GIB)


def test_a_small_disk_keeps_a_tenth():
    assert nearly_full(disk(0.5, total=4), [], 0, 2 * GIB) is None
    assert nearly_full(disk(0.3, total=4), [], 0, 2 * GIB)


def test_retention_is_only_for_trials_that_need_it():
    for point in (
        Point(rate=1000),
        Point(duration=3600, mode="end_to_end", backlog=GIB),
        Point(duration=3600, topic={"retention.bytes": "-1"}),
    ):
        assert with_retention(point, 100 * GIB, 3) is point


@settings(derandomize=True)
@given(st.integers(1, 50), st.integers(1, 3), st.integers(2, 1000))
def test_replicas_with_a_segment_to_spare_fit_in_half_the_room(partitions, replicas, room):
    point = Point(duration=36_000, partitions=partitions, replication_factor=replicas)
    topic = with_retention(point, room * GIB, 3).topic
    most = int(topic["retention.bytes"]) + int(topic["segment.bytes"])
    assert 0.49 * room * GIB < most * partitions * replicas <= 0.5 * room * GIB
