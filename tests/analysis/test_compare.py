import json

import numpy as np
import pytest

from brokerlab.analysis import regression
from brokerlab.analysis.cost import per_terabyte, zone_crossings
from brokerlab.analysis.results import analyse
from brokerlab.cloud.prices import Prices
from brokerlab.suite.model import Point
from tests.support import runs

POINT = Point(record_size=1000)
PRICES = Prices(machines_per_hour=1.5, disks_per_hour=0.3, load_per_hour=9, cross_zone_per_gb=0.02, zones=3)


@pytest.fixture
def write(tmp_path):
    def one(name, rate, point=POINT, trial=None, **fields):
        return runs.write(tmp_path / name, [point], runs.trials(point, rate, **trial or {}), **fields).path

    return one


@pytest.fixture
def compared(brokerlab):
    return lambda *arguments: json.loads(brokerlab("compare", *arguments, "--json")[1])


def provisioned(kind, number, brokers=3):
    cluster = runs.cluster(brokers, kind=kind, name=kind)
    for host in cluster.hosts:
        host.hardware.machine_id += f"{kind}{number}"
        host.settings.setdefault("broker", {})["advertised.listeners"] = f"PLAINTEXT://10.0.{number}.1:9092"
    return cluster


@pytest.mark.parametrize(("rate", "status"), [(100_000, 0), (96_000, 0), (130_000, 0), (80_000, 1)])
def test_the_gate_fails_only_on_a_loss_beyond_what_is_allowed(brokerlab, write, tmp_path, rate, status):
    assert brokerlab("compare", write("a", 100_000), write("b", rate), "--fail-below", "5%")[0] == status
    assert ("Regression in" in (tmp_path / "compare.html").read_text()) == bool(status)


def test_a_loss_inside_the_noise_passes_with_a_doubt(brokerlab, write):
    status, out, _ = brokerlab(
        "compare", write("a", 100), write("b", 90, trial={"noise": 0.2}), "--fail-below", "5%"
    )
    assert status == 0
    assert "noise is too great" in out


def test_at_a_set_rate_the_gate_watches_latency(brokerlab, write):
    point = Point(rate=1000)
    first, slow = write("a", 1000, point), write("b", 1000, point, {"p50_ms": 10})
    assert brokerlab("compare", first, slow, "--fail-below", "5%")[0] == 1
    assert brokerlab("compare", slow, first, "--fail-below", "5%")[0] == 0


def test_a_point_that_now_fails_is_a_regression(brokerlab, write, tmp_path):
    broken = runs.write(tmp_path / "b", [POINT], [runs.trial(POINT, status="failed", reason="Died.")])
    assert brokerlab("compare", write("a", 100), broken.path, "--fail-below", "5%")[0] == 1


@pytest.mark.parametrize("later", [{"point": Point(record_size=5)}, {"trial": {"repeats": 1}}])
def test_a_gate_that_could_not_fail_is_refused(brokerlab, write, later):
    status, _, errors = brokerlab("compare", write("a", 100), write("b", 10, **later), "--fail-below", "5%")
    assert status == 2
    assert "cannot judge" in errors


@pytest.mark.parametrize("share", ["5", "-5%", "100%", "much"])
def test_a_bad_threshold_is_refused(brokerlab, write, share):
    assert brokerlab("compare", write("a", 100), write("b", 100), "--fail-below", share)[0] == 2


def test_the_gate_in_simulation():
    points, random = runs.sweep("s", "partitions", range(1, 6)), np.random.default_rng(1)

    def noisy(rate):
        trials = [
            runs.trial(p, n, rate * random.normal(1, 0.03), produce_latency=None)
            for p in points
            for n in range(3)
        ]
        return analyse(runs.run(points), trials)

    def fails(rate):
        return np.mean(
            [bool(regression.check([noisy(1e4), noisy(rate)], 0.05).regressions) for _ in range(100)]
        )

    assert fails(10_000) <= 0.02
    assert fails(8_000) >= 0.98


def test_unlike_points_are_named_and_not_ranked(compared, write):
    found = compared(write("a", 100), write("b", 900, Point(record_size=1000, producer={"acks": "0"})))
    assert found["points"] == []
    assert "differs in producer.acks" in found["unmatched"][0]["why"]


def test_sizes_compare_at_the_same_partitions_for_each_broker(compared, write):
    large = write("b", 200, Point(record_size=1000, partitions=10), cluster=provisioned("aws", 2, 5))
    found = compared(write("a", 100, cluster=provisioned("aws", 1)), large)
    assert found["points"][0]["winner"] == "b"
    assert found["points"][0]["results"][1]["change"]["share"] == pytest.approx(1)
    assert found["differences"]["brokers"] == ["3", "5"]
    assert "broker.advertised.listeners" not in found["differences"]


def test_a_broker_setting_is_a_difference_of_set_up(compared, write):
    found = compared(
        write("a", 100), write("b", 200, Point(record_size=1000, broker={"num.io.threads": "2"}))
    )
    assert found["differences"] == {"broker.num.io.threads": ["8", "2"]}
    assert len(found["points"]) == 1


def test_provisionings_are_pooled_and_their_spread_is_the_noise(compared, brokerlab, write):
    aws = [write(f"a{n}", rate, cluster=provisioned("aws", n)) for n, rate in enumerate([900, 1000, 1100])]
    gcp = [write(f"g{n}", rate, cluster=provisioned("gcp", n)) for n, rate in enumerate([1200, 1000, 1100])]
    (once,) = compared(aws[0], gcp[0])["points"]
    assert (once["winner"], once["rests_on_one_provisioning"]) == ("g0", True)
    assert "rests on one provisioning each" in brokerlab("compare", aws[0], gcp[0])[1]
    found = compared(*aws, *gcp)
    assert [(each["name"], each["provisionings"]) for each in found["setups"]] == [("aws", 3), ("gcp", 3)]
    (pooled,) = found["points"]
    assert (pooled["winner"], pooled["rests_on_one_provisioning"]) == (None, False)
    assert pooled["results"][0]["high"] == pytest.approx(1000 + 4.303 * 100 / 3**0.5, rel=0.001)


def test_a_run_cannot_be_pooled_with_itself(brokerlab, write):
    first = write("a", 100)
    assert brokerlab("compare", first, first, write("b", 200))[0] == 2


def test_runs_on_the_same_machines_are_one_provisioning(compared, write):
    again = [write(name, 100, cluster=provisioned("aws", 1)) for name in "ab"]
    assert compared(*again, write("c", 200, cluster=provisioned("gcp", 1)))["setups"][0]["provisionings"] == 1


def test_cost_worked_on_paper(compared, write):
    # 100 MB/s is 0.36 TB an hour, so 1.80 an hour is 5.00 a TB. At 2 to 1 a TB is 500 GB on the wire. It
    # changes zone two times in three on its way to the leader, and twice more: 500 x 8/3 x 0.02.
    priced = write("a", 100_000, trial={"compression_ratio": 2}, prices=PRICES.model_dump())
    with_prices, without = compared(priced, write("b", 100_000))["points"][0]["results"]
    assert with_prices["cost_per_tb"] == {
        "currency": "USD",
        "machines_and_disks": pytest.approx(5),
        "cross_zone": pytest.approx(80 / 3),
    }
    assert without["cost_per_tb"] is None


def test_zone_crossings_and_unknown_prices():
    assert zone_crossings(zones=3, replicas=3, groups=2) == pytest.approx(2 + 3 * 2 / 3)
    assert zone_crossings(zones=2, replicas=3, groups=0) == pytest.approx(1 + 1 / 2)
    assert zone_crossings(zones=1, replicas=3, groups=5) == 0
    cost = per_terabyte(POINT, 100, 1, Prices(machines_per_hour=1, zones=3))
    assert (cost.machines_and_disks, cost.cross_zone) == (None, None)
