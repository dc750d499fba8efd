import json

import pytest

from brokerlab.suite.model import Point
from tests.support import runs

POINT = Point(
    record_size=1000, rate=100_000, mode="end_to_end", consumers=1, producer={"compression.type": "lz4"}
)


@pytest.fixture
def capacity(brokerlab, tmp_path):
    def ask(points, trials, *options, baselines=None):
        folder = runs.write(
            tmp_path / "r", points, trials, cluster=runs.cluster(6), baselines=baselines or []
        )
        assert brokerlab("capacity", folder.path, *options)[0] == 0
        return json.loads(brokerlab("capacity", folder.path, *options, "--json")[1])

    return ask


def bounds(found):
    return {each["resource"]: (round(each["mb_per_s"]), each["basis"]) for each in found["bounds"]}


def test_a_case_worked_on_paper(capacity):
    """Six brokers in three zones, disks of 150 MB/s, links of 1,000; 3 replicas, compressed 2 to 1."""
    trials = runs.trials(POINT, 100_000, compression_ratio=2, seen=runs.metrics(6, broker_cpu_cores=0.4))
    baselines = runs.baselines(disk=150, brokers=6)
    found = capacity([POINT], trials, "--rate", "400MB/s", "--retention", "1d", baselines=baselines)
    # Disk: 150 x 6 / 3 x 2. CPU: 100 MB/s took a tenth. Network: 1000 x 6 / 3 x 2.
    assert list(bounds(found).items()) == [
        ("disk", (600, "extrapolated")),
        ("broker_cpu", (1000, "extrapolated")),
        ("network", (4000, "extrapolated")),
    ]
    # 200 MB/s x 86,400 s x 3 replicas.
    assert found["stored_bytes"] == pytest.approx(51.84e12)
    # A broker carries 100 MB/s, or 80 at 80%, so five must be up. Of 8 brokers a zone holds 3; of 7 too.
    healthy, broker, zone = found["scenarios"]
    assert [each["headroom"] for each in found["scenarios"]] == pytest.approx([0.5, 0.25, 0])
    assert (healthy["brokers_needed"], broker["brokers_needed"], zone["brokers_needed"]) == (5, 6, 8)
    assert zone["disk_bytes_per_broker"] == pytest.approx(51.84e12 / 5 / 0.8)


def test_more_consumer_groups_make_the_network_run_out_first(capacity):
    trials, baselines = runs.trials(POINT, 100_000, compression_ratio=1), runs.baselines(brokers=6)
    found = capacity([POINT], trials, "--rate", "200k", "--consumer-groups", "38", baselines=baselines)
    assert next(iter(bounds(found).items())) == ("network", (150, "extrapolated"))
    assert found["scenarios"][0]["headroom"] == pytest.approx(-0.25)


def test_a_saturated_point_gives_a_measured_limit(capacity):
    point = Point(record_size=1000)
    found = capacity(
        [point], runs.trials(point, 90_000, seen=runs.metrics(6, broker_cpu_cores=3.9)), "--rate", "60k"
    )
    assert bounds(found) == {"broker_cpu": (90, "measured")}
    assert [each["basis"] for each in found["scenarios"]] == ["measured", "extrapolated", "extrapolated"]


def test_cpu_is_taken_along_the_line_through_two_rates(capacity):
    # 20% at 50 MB/s and 30% at 100 reach 100% at 450.
    low, high = runs.sweep("ramp", "rate", [50_000, 100_000], record_size=1000)
    trials = runs.trials(low, 50_000, seen=runs.metrics(6, broker_cpu_cores=0.8))
    trials += runs.trials(high, 100_000, seen=runs.metrics(6, broker_cpu_cores=1.2))
    assert bounds(capacity([low, high], trials)) == {"broker_cpu": (450, "extrapolated")}


def test_the_safest_point_is_the_basis_and_not_the_fastest(capacity):
    fast, safe = runs.sweep("acks", "producer.acks", ["0", "all"])
    trials = runs.trials(fast, 9000) + runs.trials(safe, 1000)
    assert capacity([fast, safe], trials)["point"] == safe.id
    assert capacity([fast, safe], trials, "--point", fast.id)["point"] == fast.id


def test_survivors_need_room_for_one_copy_at_most(capacity):
    found = capacity(
        [POINT], runs.trials(POINT, 100_000, compression_ratio=1), "--rate", "1MB/s", "--retention", "1000s"
    )
    assert found["scenarios"][1]["brokers_needed"] == 3
    assert found["scenarios"][1]["disk_bytes_per_broker"] == pytest.approx(1e9 / 0.8)
    assert "A floor" in found["bounds"][0]["how"]


@pytest.mark.parametrize(
    "option",
    [("--rate", "0"), ("--rate", "5Mb/s"), ("--retention", "7"), ("--utilisation", "150%"), ("--point", "x")],
)
def test_bad_options_are_named(brokerlab, tmp_path, option):
    folder = runs.write(tmp_path / "r", [POINT], runs.trials(POINT, 100_000))
    status, _, errors = brokerlab("capacity", folder.path, *option)
    assert status == 2
    assert option[0] in errors
