import json
import re

import numpy as np
import pytest

from brokerlab.analysis import cautions, regression, stats
from brokerlab.analysis.compare import compare
from brokerlab.analysis.cost import per_terabyte, zone_crossings
from brokerlab.analysis.results import analyse
from brokerlab.cloud.prices import Prices
from brokerlab.results.model import Settling, Stage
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


def at_rates(points, rates):
    """A run with no latencies, from a row of its repeats' rates for each point."""
    trials = [
        runs.trial(point, n, rate, produce_latency=None)
        for point, row in zip(points, rates, strict=True)
        for n, rate in enumerate(row)
    ]
    return analyse(runs.run(points), trials)


def test_the_gate_in_simulation():
    points, random = runs.sweep("s", "partitions", range(1, 6)), np.random.default_rng(1)

    def noisy(rate):
        return at_rates(points, rate * random.normal(1, 0.03, (len(points), 3)))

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
    assert "Each set-up ran on one set of machines" in brokerlab("compare", aws[0], gcp[0])[1]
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


@pytest.mark.parametrize(
    ("rate", "noise", "lenient", "strict"),
    [(1000, 0.01, 0, 0), (1000, 0.2, 0, 3), (900, 0.2, 0, 3), (500, 0.01, 1, 1), (3000, 0.2, 0, 0)],
)
def test_strict_fails_when_a_loss_could_be_hidden(brokerlab, write, tmp_path, rate, noise, lenient, strict):
    command = "compare", write("a", 1000), write("b", rate, trial={"noise": noise}), "--fail-below", "5%"
    status, out, _ = brokerlab(*command)
    assert (status, "the runs cannot tell whether" in out) == (lenient, strict == 3)
    assert ('class="finding winner"><b>No regression' in (tmp_path / "compare.html").read_text()) == (
        not strict
    )
    status, out, _ = brokerlab(*command, "--strict", "--json")
    gate = json.loads(out)["gate"]
    assert (status, gate["passed"]) == (strict, not strict)
    assert any("repeats in each run" in line for line in gate["doubts"] + gate["unseen"]) == (strict == 3)


def test_strict_needs_a_limit(brokerlab, write):
    status, _, errors = brokerlab("compare", write("a", 100), write("b", 100), "--strict")
    assert (status, "Add --fail-below" in errors) == (2, True)


def test_a_regression_outranks_a_doubt(brokerlab, write):
    later = write("b", 1000, trial={"noise": 0.2}), write("c", 500)
    assert brokerlab("compare", write("a", 1000), *later, "--fail-below", "5%", "--strict")[0] == 1


def analysed(points, rate=1000, run=None, **trial):
    trials = [each for point in points for each in runs.trials(point, rate, **trial)]
    return analyse(runs.run(points, **run or {}), trials)


def test_strict_does_not_pass_a_point_that_was_left_out():
    points = runs.sweep("s", "partitions", [1, 2])
    found = regression.check([analysed(points), analysed(points[:1])], 0.05, strict=True)
    assert found.exit_code == 3
    assert "partitions=2" in found.unseen[0]


def test_strict_does_not_pass_a_point_that_lost_hold_of_its_rate():
    points = [Point(rate=1000)]
    found = regression.check([analysed(points), analysed(points, 960, noise=0.001, p50_ms=900)], 0.1, True)
    assert found.exit_code == 3
    assert "no longer holds" in found.unseen[0]


def test_the_repeats_that_it_asks_for_are_about_enough():
    def gate(repeats):
        # Evenly spread repeats, with a standard deviation of 10% whatever their number.
        noise = 0.1 / np.linspace(-1, 1, repeats).std(ddof=1)
        return regression.check([analysed([POINT], repeats=repeats, noise=noise)] * 2, 0.05, strict=True)

    asked = int(re.search(r"about (\d+) repeats", gate(3).unseen[0])[1])
    assert (gate(round(asked * 0.7)).exit_code, gate(round(asked * 1.2)).exit_code) == (3, 0)


def passing(loss, noise, count, draw, rounds):
    """How often --fail-below 10% exits 0, with and without --strict, when the first point loses `loss`."""
    points, random = runs.sweep("s", "partitions", range(1, count + 1)), np.random.default_rng(2)

    def noisy(share):
        rates = 1e4 * np.exp(noise * draw(random, (count, 3)))
        rates[0] *= share
        return at_rates(points, rates)

    found = [regression.check([noisy(1), noisy(1 - loss)], 0.1, strict=True) for _ in range(rounds)]
    return np.mean([not each.exit_code for each in found]), np.mean([not each.regressions for each in found])


def normal(random, shape):
    return random.normal(size=shape)


def heavy(random, shape):
    return random.standard_t(3, shape) / 3**0.5


@pytest.mark.parametrize(("noise", "count", "draw"), [(0.12, 1, normal), (0.02, 2, heavy)])
def test_strict_seldom_passes_a_true_loss_of_the_limit(noise, count, draw):
    strict, lenient = passing(0.1, noise, count, draw, 200)
    assert strict <= 0.08  # 5%, and two standard errors of 200 rounds
    assert lenient >= 0.9


def test_strict_passes_quiet_runs_with_no_loss():
    assert passing(0, 0.015, 3, normal, 30)[0] >= 0.9


def test_twins_are_listed_and_counted_once():
    one = runs.sweep("batch", "producer.batch.size", [100])
    twins = runs.sweep("acks", "partitions", [6], producer={"batch.size": "100"})
    both = [analysed(one + twins, rate, noise=0.05) for rate in (1000, 800)]
    (row,) = compare(both).rows
    assert row.twins == twins
    assert row.cells[1].change == stats.change(*(each.measured[0].rate for each in both), 1)
    assert regression.check(both, 0.05).checked == 1
    assert len(compare([both[0], analysed([Point(record_size=7)])]).unmatched) == 2


def test_the_figure_over_repeats_is_called_mean_p99(brokerlab, write, tmp_path):
    point = Point(rate=1000)
    out = brokerlab(
        "compare", write("a", 1000, point), write("b", 1000, point, {"p50_ms": 10}), "--fail-below", "5%"
    )[1]
    for text in (out, (tmp_path / "compare.html").read_text()):
        assert "mean p99 ms" in text
        assert re.search(r"base: mean p99 \+\d+%", text)
        assert not re.search(r"(?<!mean )p99 (ms|[+-])", text)


def test_brokers_on_one_machine_are_said_to_share_it(compared, write):
    local = write("a", 100, cluster=runs.cluster(kind="local", cores=2))
    found = compared(local, write("b", 100))["differences"]
    assert found["broker machines"] == ["1 x 2 cores, 16 GiB, shared by 3 hosts", "3 x 4 cores, 16 GiB"]
    assert found["load machines"] == ["1 x 2 cores, 16 GiB, shared with brokers", "1 x 4 cores, 16 GiB"]


@pytest.mark.parametrize(
    ("later", "labels"),
    [
        ([{"cluster": runs.cluster(kafka_version="3.9.2")}], ["Kafka 4.4.0", "Kafka 3.9.2"]),
        ([{"cluster": runs.cluster(1, kind="aws")}], ["hosts, 3 brokers", "aws, 1 broker"]),
        ([{"point": Point(broker={"num.io.threads": "2"})}], ["num.io.threads=8", "num.io.threads=2"]),
        ([{"versions": {"python": "3.13"}}], ["a", "0"]),
        (
            [{}, {"cluster": runs.cluster(profile="x")}],
            ["profile stock (a)", "profile stock (0)", "profile x"],
        ),
    ],
)
def test_set_ups_are_labelled_by_what_differs(compared, write, later, labels):
    others = [write(str(number), 100, **fields) for number, fields in enumerate(later)]
    assert [each["label"] for each in compared(write("a", 100), *others, "--no-pool")["setups"]] == labels


@pytest.mark.parametrize(
    ("rate", "noise", "reading"),
    [
        (1000, 0.01, "about the same"),
        (1500, 0.01, "better"),
        (700, 0.01, "worse"),
        (1500, 0.6, "cannot tell"),
        (20_000, 0.6, "cannot tell the size"),
    ],
)
def test_a_wide_interval_is_not_green(brokerlab, compared, write, tmp_path, rate, noise, reading):
    both = (
        write("a", 1000),
        write("b", rate, trial={"noise": noise}, cluster=runs.cluster(kafka_version="3.9.2")),
    )
    assert compared(*both)["points"][0]["results"][1]["reading"] == reading
    assert re.search(f"Kafka 3.9.2 .*  {reading}  ", brokerlab("compare", *both)[1])
    page = (tmp_path / "compare.html").read_text()
    assert ('class="chip good"' in page) == (reading in ("better", "worse"))


def test_each_set_up_has_its_verdict(brokerlab, compared, write, tmp_path):
    point = Point(rate=1000, slo={"p99": 0.05})
    both = write("a", 1000, point), write("b", 1000, point, {"p50_ms": 50})
    assert [each["slo"]["status"] for each in compared(*both)["points"][0]["results"]] == ["met", "missed"]
    assert "b missed its slo at 1 of 1 point." in brokerlab("compare", *both)[1]
    assert ">slo missed<" in (tmp_path / "compare.html").read_text()


@pytest.mark.parametrize("label", cautions.STALLS)
def test_a_stall_is_named_with_its_side(label):
    both = [analysed([POINT], run={"id": name}) for name in "ab"]
    both[1].measured[0].cautions.append(cautions.Caution(label, "latency", ""))
    assert compare(both).cautions[0].startswith(f"b had a stall of {cautions.STALLS[label].lower()} at base")


WARM = {"stages": [Stage(trials=[], settling=[Settling(seconds=60)])]}


@pytest.mark.parametrize(
    ("first", "said", "status"),
    [
        ({"run": WARM}, None, 0),
        ({"run": {"id": "old"}}, "old never waited to settle", 3),
        ({"run": WARM, "unsettled": "Still compiling."}, "had not settled at base", 3),
    ],
)
def test_a_cold_first_run_is_named_and_cannot_rule_out_a_loss(first, said, status):
    both = [analysed([POINT], **first), analysed([POINT], run=WARM)]
    about = [line for line in compare(both).cautions if "settle" in line]
    assert [said in line for line in about] == [True] * bool(said)
    assert regression.check(both, 0.05, strict=True).exit_code == status
    assert regression.check(both, 0.05).exit_code == 0
