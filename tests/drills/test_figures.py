from operator import attrgetter

import pytest

from brokerlab.drills import figures, series
from brokerlab.drills.observer import Partition

S = 1_000_000


def view(*states):
    return [Partition(f"t-{at}", leader, [at + 1, 3], isr) for at, (leader, isr) in enumerate(states)]


WHOLE = view((1, [1, 3]), (2, [2, 3]))
HISTORY = [
    (0, WHOLE),
    (18 * S, view((-1, [3]), (2, [2, 3]))),
    (19 * S, view((3, [3]), (2, [2, 3]))),
    (33 * S, view((3, [3, 1]), (2, [2, 3]))),
    (34 * S, None),
    (35 * S, view((3, [3, 1]), (2, [2, 3]))),
    (37 * S, WHOLE),
]


def test_a_new_leader_is_one_that_exists_and_is_another():
    assert figures.failover(HISTORY, {"t-0": 1}, 10 * S, 30 * S) == (9, 0)
    assert figures.failover(HISTORY, {"t-0": 1}, 10 * S, 18 * S) == (None, 1)
    assert figures.failover(HISTORY, {"t-0": 1, "t-1": 2}, 10 * S, 30 * S) == (None, 1)
    assert figures.failover(HISTORY, {}, 10 * S, 30 * S) == (None, 0)


def test_recovery_counts_from_when_it_lasts():
    full, balanced = attrgetter("is_full"), attrgetter("is_balanced")
    assert figures.regained(HISTORY, full, 30 * S, 40 * S) == 35 * S
    assert figures.regained(HISTORY, balanced, 30 * S, 40 * S) == 37 * S
    assert figures.regained(HISTORY, full, 30 * S, 34 * S) is None
    assert figures.regained(HISTORY, full, 0, 10 * S) is None


@pytest.mark.parametrize(
    ("megabytes", "expected"),
    [
        ([0, 0, 0, 0, 50, 100, 101], (100e6, 50)),
        ([70, 70, 60, 60, 70, 80, 81], (20e6, 10)),  # truncated first
        ([0, 10, 10, 10, 30, 50, 51], (50e6, 10)),  # a stall after the first fetch
        ([5, 5, 5, 5, 5, 5, 5], (0, None)),
        ([0, 0, 0, 1, 2, 3, 4], (3e6, None)),
    ],
)
def test_the_copy_is_timed_from_its_own_start(megabytes, expected):
    sizes = [(at * S, each * 10**6) for at, each in enumerate(megabytes)]
    assert figures.copying(sizes, 5 * S) == expected


@pytest.mark.parametrize(
    ("spells", "expected"),
    [
        ([(0, 11), (18, 40)], 7),
        ([(0, 1), (9, 40)], figures.SHORTEST_PAUSE),  # before the first fault
        ([(0, 12)], 18),  # never resumed
        ([(0, 25), (36, 40)], 11),  # resumed after the load had stopped
        ([(14, 40)], 4),
        ([], 20),
    ],
)
def test_the_longest_pause_is_the_worst_streams(spells, expected):
    streams = [[(0, 40 * S)], [(first * S, last * S) for first, last in spells]]
    assert figures.longest_pause(streams, 10 * S, 30 * S) == expected


def test_the_clusters_series_leave_unknown_seconds_empty():
    found = series.of_cluster(HISTORY, range(32, 38), {1: "one", 3: "three"})
    assert found["leaders"] == {"one": [0, 0, None, 0, 0, 1], "three": [1, 1, None, 1, 1, 0]}
    assert found["isr"]["a replica out of sync"] == [1, 0, None, 0, 0, 0]
