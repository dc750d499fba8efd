"""From raw readings to a value for each second, on cases worked out by hand."""

import pytest

from brokerlab.probe import beans, metrics, names
from brokerlab.probe.history import History


def series(readings, start, seconds):
    history = History()
    for at, values, *pid in readings:
        history.add(at, beans.with_totals(values), *pid)
    return metrics.derive(history.window(start, seconds))


def rising(rates, **levels):
    return series(
        [(at, {name: rate * at for name, rate in rates.items()} | levels) for at in (10, 11)], 10, 1
    )


def test_seconds_are_the_windows_own_and_lose_nothing():
    totals = [0, 0, 100, 200, 200]
    found = series([(9.25 + n, {"network.in": total}) for n, total in enumerate(totals)], 10, 3.4)
    assert found == {"network_in_bytes_per_s": [75, 100, 25]}


def test_a_window_shorter_than_a_second_still_has_a_value():
    assert series([(0, {"network.in": 0}), (1, {"network.in": 8})], 0.2, 0.5) == {
        "network_in_bytes_per_s": [8]
    }


def test_seconds_with_no_reading_are_unknown():
    found = series([(at, {"network.in": 5 * at, "dirty_bytes": at}) for at in (0, 1, 30, 31)], 0, 33)
    assert found["network_in_bytes_per_s"] == [5, *[None] * 29, 5, None, None]
    assert found["dirty_bytes"][2:29] == [None] * 27


def test_a_restart_is_a_gap_for_the_broker_and_not_for_its_host():
    used = [(0, 1.0, 7), (1, 1.5, 7), (2, 3.0, 8), (3, 4.0, 8)]
    found = series([(at, {"broker.cpu_seconds": cpu, "network.in": at}, pid) for at, cpu, pid in used], 0, 3)
    assert found == {"broker_cpu_cores": [0.5, None, 1], "network_in_bytes_per_s": [1, 1, 1]}


def test_a_counter_that_wraps_gives_no_figure():
    totals = [2**32 - 20, 2**32 - 10, 0, 10]
    found = series([(at, {"network.in": total}) for at, total in enumerate(totals)], 0, 3)
    assert found["network_in_bytes_per_s"] == [10, None, 10]


def test_request_times_are_of_that_second_alone():
    lifetime = [(1000, 2.0), (1100, 7000 / 1100), (1100, 7000 / 1100)]
    readings = [
        (at, {"produce.total.count": n, "produce.total.mean": ms}) for at, (n, ms) in enumerate(lifetime)
    ]
    assert series(readings, 0, 2) == {
        "produce_requests_per_s": [100, 0],
        "produce_total_ms": [50, None],
        "refused_produces_per_s": [0, 0],
    }


def test_a_change_of_leader_is_no_refused_write():
    errors = {"NONE": 90, "NOT_LEADER_OR_FOLLOWER": 7, "MESSAGE_TOO_LARGE": 3}
    readings = [(at, {f"produce.replies:{name}": at * n for name, n in errors.items()}) for at in (0, 1)]
    assert series(readings, 0, 1) == {"refused_produces_per_s": [3]}


def test_cpu_under_a_limit_is_a_share_of_the_limit():
    rates = {
        "cpu.all": 400,
        "cpu.busy": 100,
        "cgroup.cpu_seconds": 0.45,
        "cgroup.periods": 10,
        "cgroup.throttled": 8,
    }
    found = rising(rates, cpu_cores=0.5)
    assert (found["cpu_busy"], found["cpu_machine_busy"], found["cpu_throttled"]) == ([0.9], [0.25], [0.8])


def test_disks_add_up_their_traffic_and_show_the_worst_wait():
    rates = {}
    for disk, writes, wait_ms, busy_ms in [("a", 100, 200, 300), ("b", 10, 500, 900)]:
        own = {"reads": 0, "writes": writes, "wait_ms": wait_ms, "busy_ms": busy_ms}
        rates |= {f"disk.{name}:{disk}": rate for name, rate in own.items()}
    found = rising(rates)
    assert (found["disk_write_iops"], found["disk_wait_ms"], found["disk_busy"]) == ([110], [50], [0.9])
    assert (found["disk_wait_ms:a"], found["disk_busy:a"]) == ([2], [0.3])
    assert names.describe("disk_busy:a").unit == "share"


@pytest.mark.parametrize(
    ("rates", "levels"),
    [
        ({"handlers.idle_ns": 0.3e9}, {}),
        ({"handlers.idle_ns": 1.3e9}, {"controller": 1}),
        ({"handlers.idle_ns": 0.65e9, "handlers.broker_idle_ns": 0.3e9}, {"controller": 1}),
    ],
)
def test_a_combined_nodes_controller_does_not_make_its_handlers_look_idle(rates, levels):
    assert rising(rates, **levels)["handler_idle"] == [0.3]


def test_idle_listeners_do_not_hide_a_busy_one():
    idle = {"CLIENT:0": 0.1e9, "CLIENT:1": 0.3e9, "CONTROLLER:0": 1e9}
    assert rising({f"selector.idle_ns:{name}": rate for name, rate in idle.items()}) == {
        "network_thread_idle": [0.2]
    }


def test_concurrent_collection_is_not_a_pause():
    rates = {"gc.ms:ZGC Major Cycles": 900, "gc.ms:ZGC Major Pauses": 6, "gc.count:ZGC Major Pauses": 3}
    assert rising(rates) == {"gc_pause_share": [0.006], "gc_pause_ms": [2]}
