"""The monthly cost. The prices are made up, and chosen so that the sums are easy."""

import json

import pytest

from brokerlab.analysis.disk_cost import DiskPlan
from brokerlab.cloud import layout, quote
from brokerlab.cloud.prices import Prices
from brokerlab.lab.cluster import Hardware, Host
from brokerlab.results.model import SearchStep
from tests.support import runs
from tests.support.made_up import mixes

# 1,070 bytes a record at most, kept for 100,000 s. At 5x that is 53.5 MB/s, and 16.05 TB in three replicas.
ORDERS = {"rate": 10_000, "record_size": 1000, "consumers": 1, "consumer_groups": 3, "slo": {"p99": 0.05}}
GB_A_MONTH = 53.5e6 * 730 * 3600 / 1e9
DATED = "date: 2001-01-01\nsource: made up\n"
LIST = DATED + "machine_hour: {broker: 1, controller: 0.1}\ndisk_gb_month: {data: 0.1}\ncross_zone_gb: 0.01"


def cluster(broker=None, controller=None, **fields):
    """Six brokers, three controllers and a load host."""
    found = runs.cluster(6, **fields)
    for host in found.hosts:
        host.hardware.instance_type = broker if "kafka_broker" in host.groups else "load.huge"
    for name in "abc":
        hardware = Hardware(machine_id=name, cores=1, memory_bytes=1, instance_type=controller)
        found.hosts.append(Host(name=name, groups=["kafka_controller"], hardware=hardware))
    return found


@pytest.fixture
def cost(brokerlab, tmp_path):
    """At 5x, of a cluster that held 4x and broke at 4.4x: 9 to 10 brokers, or 14 to 15 to lose a zone."""

    def ask(given=None, orders=ORDERS, broke=4.4, rate="5x", status=0, **fields):
        point = mixes.point({"load_factor": "search"}, orders=orders)
        steps = [SearchStep(value=4, records_per_s=1, held=True, why="", confirming=True)]
        steps += [SearchStep(value=broke, records_per_s=1, held=False, why="Slow.")] if broke else []
        trials = mixes.trials(point, noise=0, search=steps, factor=4)
        folder = runs.write(tmp_path / "r", [point], trials, **{"cluster": cluster()} | fields)
        options = [folder.path, "--rate", rate, "--retention", "100000s"]
        if given is not None:
            (tmp_path / "prices.yml").write_text(given)
            options += ["--prices", "prices.yml"]
        ended, text, errors = brokerlab("capacity", *options)
        assert ended == status, errors
        found = {} if status else json.loads(brokerlab("capacity", *options, "--json")[1])["monthly_cost"]
        return found | {"text": " ".join((text + errors).split())}

    return ask


def test_a_bill_worked_on_paper(cost):
    found = cost(LIST)
    # A byte crosses 2/3 of a time from its producer, twice to followers, and 2/3 to each of three groups.
    traffic = GB_A_MONTH * 14 / 3 * 0.01
    assert (found["controllers"], found["cross_zone"]) == pytest.approx((219, traffic))
    healthy, _, zone = found["scenarios"]
    disks = 16_050 / 0.8 * 0.1
    assert (healthy["brokers_with_fewest"], healthy["brokers"]) == (9 * 730, 10 * 730)
    assert healthy["total"] == pytest.approx(7300 + 219 + disks + traffic)
    # 10 of 15 survive, or 9 of 14, and they must hold everything.
    assert (zone["disks"], zone["disks_with_fewest"]) == pytest.approx((disks * 15 / 10, disks * 14 / 9))
    assert found["unpriced"] == {}
    assert "all up 6,570 to 7,300 219 2,006 6,561 15,356 to 16,086" in found["text"]
    assert "at the prices of 2001-01-01 (made up)" in found["text"]
    assert "The cost leaves out clients' machines" in found["text"]


@pytest.mark.parametrize(("replicas", "crossings"), [(3, 2 / 3 + 2), (2, 2 / 3 + 1 + 3 / 3)])
def test_consumers_that_fetch_in_their_zone_cross_only_if_it_has_no_replica(cost, replicas, crossings):
    found = cost(LIST, ORDERS | {"fetch_from": "zone", "replication_factor": replicas})
    assert found["cross_zone_bytes"] == pytest.approx(GB_A_MONTH * 1e9 * crossings)


def test_without_prices_it_says_how_to_give_them(cost):
    found = cost(cluster=cluster("b.large", "b.small"))
    assert (found["currency"], found["scenarios"][0]["total"]) == (None, None)
    assert "Give --prices FILE" in found["text"]
    assert "`machine_hour: {b.large: PRICE, b.small: PRICE}`" in found["text"]
    assert "load.huge" not in found["text"]


def test_a_part_with_no_price_is_left_out_and_named(cost):
    found = cost(
        "cloud_provider: aws\ncloud_prices: {date: 2001-01-01, source: x, machine_hour: {broker: 1}}"
    )
    assert found["scenarios"][0]["total"] == 7300
    assert list(found["unpriced"]) == ["controllers", "disks", "cross_zone"]
    assert "There is no price for controllers, disks and cross-zone traffic" in found["text"]


def test_another_machines_price_is_not_taken(cost):
    found = cost(LIST, cluster=cluster("b.large"))
    assert found["scenarios"][0]["total"] is None
    assert found["unpriced"] == {"brokers": ["machine_hour.b.large"]}


@pytest.mark.parametrize(
    ("controller", "total"), [("b.large", 13 * 730 + GB_A_MONTH * 14 / 3), ("b.small", None)]
)
def test_a_runs_totals_price_a_machine_only_if_all_were_alike(cost, controller, total):
    prices = Prices(machines_per_hour=9, disks_per_hour=5, load_per_hour=99, cross_zone_per_gb=1, zones=3)
    found = cost(cluster=cluster("b.large", controller), prices=prices.model_dump())
    assert found["scenarios"][0]["total"] == pytest.approx(total)
    assert "disks" in found["unpriced"]


def recorded(kind, prices=(), **machine):
    """A cloud run's fields, with its disks in the words that the run records."""
    boot = layout.Disk(type="gp3", size_gb=8)
    broker = layout.Machine(
        groups=["kafka_broker"], type="b.large", zone=0, arm=False, boot_disk=boot, **machine
    )
    listed = {
        **{"date": "2001-01-01", "source": "made up", "currency": "EUR", "address_hour": 0.5},
        **{"machine_hour": {"b.large": 1}, "cross_zone_gb": 0, "local_disk_hour": 0.25},
        **{"disk_gb_month": {"gp3": 0.1}, "iops_month": {"gp3": 0.01}, "throughput_month": {"gp3": 1}},
    }
    return {
        "cluster": cluster("b.large", "b.large", kind=kind),
        "prices": {"price_list": listed | dict(prices)},
        "versions": {"cloud_disks": quote.broker_disks(broker)},
    }


def test_a_clouds_disks_are_priced_as_sized_with_the_speed_that_was_measured(cost):
    found = cost(
        **recorded("aws", disks=[layout.Disk(type="gp3", size_gb=400, iops=5000, throughput=225)] * 2)
    )
    # Each of 20 disks has 2,000 IOPS and 100 MB/s over what gp3 includes.
    disks = 16.05e12 / 0.8 / 2**30 * 0.1 + 20 * (20 + 100)
    assert found["scenarios"][0]["total"] == pytest.approx(13 * 1.5 * 730 + disks)
    assert found["currency"] == "EUR"


@pytest.mark.parametrize(
    ("count", "gb", "each"),
    [
        # Each of 10 brokers needs 1,868 GiB: one P40, or three P30 of 1,024 GiB.
        (1, 200, 40),
        (3, 200, 3 * 30),
        # A smaller disk than was measured would be slower too.
        (1, 4000, 50),
    ],
)
def test_azures_disks_are_priced_by_the_tier_that_holds_the_need(cost, count, gb, each):
    tiers = {"disk_tier_month": {f"P{number}_LRS": number for number in (15, 30, 40, 50)}}
    found = cost(**recorded("azure", tiers, disks=[layout.Disk(type="Premium_LRS", size_gb=gb)] * count))
    assert found["scenarios"][0]["disks"] == 10 * each


def test_a_tier_with_no_price_is_named(cost):
    tiers = {"disk_tier_month": {"E15_LRS": 1}}
    found = cost(**recorded("azure", tiers, disks=[layout.Disk(type="StandardSSD_LRS", size_gb=200)]))
    assert found["scenarios"][0]["disks"] is None
    assert "disk_tier_month.E40_LRS" in found["unpriced"]["disks"]
    assert "Reads and writes of a StandardSSD_LRS disk are billed too" in found["text"]


def test_more_than_the_largest_tier_takes_more_disks():
    charges = DiskPlan.of("azure", "1 x 200 GB Premium_LRS").charges(40_000 * 2**30)
    assert [each.key for each in charges if each.units] == ["P80_LRS"] * 2


def test_hyperdisks_are_priced_with_the_default_speed_that_the_run_had(cost):
    tables = {"disk_gb_month": 0.1, "iops_month": 0.01, "throughput_month": 1}
    prices = {table: {"hyperdisk-balanced": price} for table, price in tables.items()}
    found = cost(**recorded("gcp", prices, disks=[layout.Disk(type="hyperdisk-balanced", size_gb=200)]))
    # 200 GB came with 1,200 IOPS and 300 MB/s over what is free.
    assert found["scenarios"][0]["disks"] == pytest.approx(16.05e12 / 0.8 / 2**30 * 0.1 + 10 * (12 + 300))
    assert "the run's 4,200 IOPS and 440 MB/s" in found["text"]


@pytest.mark.parametrize(("kind", "disks"), [("aws", 0), ("gcp", 10 * 2 * 0.25 * 730)])
def test_local_disks_cannot_be_sized(cost, kind, disks):
    found = cost(**recorded(kind, local_disks=2))
    assert found["scenarios"][0]["disks"] == disks
    assert "Check that they hold" in found["text"]


def test_a_floor_on_capacity_is_a_cap_on_the_cost_and_no_count_is_no_total(cost):
    assert "all up at most 7,300 219 2,006 6,561 at most 16,086" in cost(LIST, broke=None)["text"]
    found = cost(LIST, ORDERS | {"consumers": 1, "processing_time": 2.4e-5}, rate="50x")
    assert found["scenarios"][0]["total"] is None
    assert "Cannot tell, without the number of brokers" in found["text"]


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ("source: x", "the key date is missing"),
        (
            f"{DATED}machine_hours: {{}}",
            "prices.yml:3: machine_hours: unknown key. Did you mean machine_hour?",
        ),
        (f"{DATED}machine_hour: {{broker: -1}}", "prices.yml:3: machine_hour.broker: it should be greater"),
        (f"{DATED}machine_hour: 3", "prices.yml:3: machine_hour: it should be a valid dictionary"),
        (f"{DATED}cross_zone_gb: .nan", "prices.yml:3: cross_zone_gb: it should be a valid number"),
        ("[1]", "expected `key: value` pairs"),
    ],
)
def test_a_bad_price_is_named(cost, given, said):
    assert said in cost(given, status=2)["text"]
