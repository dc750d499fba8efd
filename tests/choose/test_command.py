"""`brokerlab choose`, with a made-up playbook. tests/cloud/test_choose.py has the real one."""

import json
import os
import signal
from types import SimpleNamespace

import pytest
from ruamel.yaml import YAML

from brokerlab.cloud import layout, settings
from brokerlab.cloud.limits import reported
from brokerlab.cloud.root import Root
from brokerlab.lab.cluster import Limit
from brokerlab.profile.load import load_profile
from brokerlab.profile.resolve import resolve_sections
from brokerlab.results.model import Generator
from brokerlab.suite.shape import Shape
from brokerlab.workflow import inventory, parallel
from tests.choose.made_up import BASE, PRICES, Cloud
from tests.cloud.labs import lab_in, leave_state
from tests.support import runs


@pytest.fixture
def cloud(monkeypatch):
    made_up = Cloud()
    monkeypatch.setattr(inventory, "read", made_up.read)
    monkeypatch.setattr(parallel, "run_all", made_up.run_all)
    monkeypatch.setattr(reported, "of_brokers", lambda *_: None)
    return made_up


@pytest.fixture
def choose(brokerlab, cloud, tmp_path):
    def run(code, *options, base=BASE, top=None, **variables):
        cloud.variables |= variables
        (tmp_path / "orders.yml").write_text(json.dumps({"base": base} | (top or {})))
        usual = ["orders.yml", "-i", "inventories/aws", "-o", "out", "--max-brokers", 10, "--retention", "1d"]
        ended, data, text = brokerlab("choose", *usual, "--json", *options)
        assert ended == code, text
        found = json.loads(data or "{}")
        by_name = {each["name"]: each for each in found.get("candidates", [])}
        labs = [(job.kind, job.type, job.brokers) for job in cloud.jobs]
        return SimpleNamespace(**found, by_name=by_name, labs=labs, text=" ".join(text.split()))

    return run


def test_the_cheapest_is_confirmed_and_the_page_says_why_the_others_lost(choose, cloud, tmp_path, opened):
    # 7,500 records/s with room to spare take 9, 3 and 1 survivors.
    hostile = PRICES | {"source": "<script>alert(1)</script>"}
    found = choose(0, top={"sweeps": [{"vary": {"partitions": [1, 2]}}]}, cloud_prices=hostile)
    assert found.labs == [
        ("measure", "m7a.medium", 3),
        ("measure", "m6i.large", 3),
        ("confirm", "m6i.large", 4),
    ]
    assert [point.rate for point in cloud.jobs[-1].suite.points] == pytest.approx([6000 * 4 / 3 / 0.8], 1e-5)
    assert (found.chosen, found.confirmed, found.variables["cloud_broker_count"]) == ("m6i.large", True, 4)
    assert [each["basis"] for each in found.candidates] == ["confirmed", "extrapolated", "prices and limits"]

    page = opened(tmp_path / "out/choice.html")
    assert page.inner_text("h1") == "4 \u00d7 m6i.large confirmed"
    assert YAML(typ="safe").load(page.inner_text("#variables")) == found.variables
    for said in ("With 9 brokers it missed", "so it was never created", "Its sweeps are not run"):
        assert said in page.inner_text("#candidates")
    assert "2001-01-01 (<script>alert(1)</script>)" in page.inner_text("#choice")
    for link in page.locator("#runs a").all():
        assert (tmp_path / "out" / link.get_attribute("href")).with_name("run.json").exists()
    narrow = opened(tmp_path / "out/choice.html", 380)
    assert narrow.evaluate("document.documentElement.scrollWidth") <= 380


def test_a_month_costs_what_capacity_says_plus_the_boot_disks(choose, cloud, brokerlab):
    def record_disks(job):
        job.of_run = {"versions": {"cloud_disks": "1 x 200 GB gp3"}}

    cloud.meddle = record_disks
    found = choose(0, base=BASE | {"consumers": 1}, cloud_candidates=["m6i.xlarge"], cloud_broker_count=9)
    size = found.by_name["m6i.xlarge"]["enough"]
    sized = json.loads(brokerlab("capacity", "out/runs/1", "--rate", 6000, "--retention", "1d", "--json")[1])
    assert size["brokers"] == sized["scenarios"][1]["brokers_needed"] == 3
    assert size["machines_cost"] == 3 * 5 * 730
    assert size["cross_zone_cost"] == pytest.approx(sized["monthly_cost"]["cross_zone"], 0.01)
    assert size["disks_cost"] - 3 * 64 * 0.1 == pytest.approx(
        sized["monthly_cost"]["scenarios"][1]["disks"], 0.01
    )
    assert found.variables["cloud_disk_size_gb"] * 2**30 * 0.8 >= 6000 * 1000 * 86400
    # A gp3 disk is as fast at any size, so the labs did without the room.
    assert {job.given["cloud_disk_size_gb"] for job in cloud.jobs} == {200}


def test_check_rules_out_by_published_limits_and_creates_nothing(choose, tmp_path):
    # 18 MB/s of replicas, over the survivors, within 80% of a limit.
    limits = {"m7a.medium": {"disk_bytes_per_s": "2MB/s"}, "m6i.large": {"network_bytes_per_s": "2MB/s"}}
    found = choose(0, "--check", cloud_type_limits=limits, cloud_spending_limit=30)
    assert [(each["name"], each["least"] and each["least"]["brokers"]) for each in found.candidates] == [
        *[("m6i.xlarge", 3), ("m6i.large", 9), ("m7a.medium", None)]
    ]
    assert "at least 2.00 MB/s on its disks" in found.text
    assert "at most 30.00" in found.text
    assert found.labs == []
    assert not (tmp_path / "out").exists()


def test_a_codec_and_a_disk_that_grows_faster_are_not_ruled_out_before_a_run(choose, cloud):
    # At its least size this disk sustains 25 MiB/s, and at the size for a day's records ten times that.
    slow = {"broker_type": "m6i.xlarge", "disk_type": "gp2", "disk_size_gb": 10}
    cloud.carries["m6i.xlarge"] = 90_000
    found = choose(
        0, base=BASE | {"rate": 30_000, "producer.compression.type": "lz4"}, cloud_candidates=[slow]
    )
    assert found.variables["cloud_broker_count"] == 3
    assert cloud.jobs[-1].given["cloud_disk_size_gb"] == found.variables["cloud_disk_size_gb"] > 3000


def test_a_mix_is_scaled_as_a_whole_from_its_own_load_factor(choose, cloud, tmp_path):
    (tmp_path / "records.txt").write_text("x" * 500)
    loads = {
        "orders": {"rate": 1000, "slo": {"p99": "100ms"}},
        "logs": {"rate": 2000, "payload_file": "records.txt"},
    }
    found = choose(0, "--retention", "logs=1h", base={"load_factor": 2, "partitions": 24, "workloads": loads})
    assert (found.chosen, found.variables["cloud_broker_count"]) == ("m6i.large", 4)
    assert [(e["records_per_s"], e["retention_seconds"]) for e in found.workloads] == [
        (2000, 86400),
        (4000, 3600),
    ]
    assert str(tmp_path / "records.txt") in (tmp_path / "out/suites/3-confirm.yml").read_text()


def test_the_settings_that_optimize_finds_go_to_every_candidate(choose, cloud, tmp_path):
    def tune(job):
        if job.kind == "optimize":
            job.path.mkdir(parents=True)
            changes = {"producer.linger.ms": "20", "broker.num.io.threads": "2"}
            (job.path / "optimize.json").write_text(json.dumps({"changes": changes, "cautions": []}))

    cloud.meddle = tune
    own = {"producer": {"linger.ms": 1}, "jvm.heap": "memory / 4", "broker": {"num.io.threads": 5}}
    found = choose(0, base=BASE | own, top={"optimize": {"budget": 12}}, lab_profile="throughput")
    first, *others = cloud.jobs
    assert (first.kind, first.type, first.suite.optimize.goal) == ("optimize", "m7a.medium", "throughput")
    assert [job.kind for job in others] == ["measure", "measure", "confirm"]
    for point in (point for job in others for point in job.suite.points):
        assert (point.producer["linger.ms"], point.broker["num.io.threads"]) == ("20", "2")
    written, started = (
        resolve_sections(load_profile(each), Shape().host())
        for each in (found.variables["lab_profile"], "throughput")
    )
    assert written["broker"] == started["broker"] | {"num.io.threads": "2"}
    assert written["jvm"]["heap"] == cloud.jobs[-1].suite.points[0].jvm["heap"]
    assert "producer.linger.ms" in (tmp_path / "out/choice.html").read_text()


def test_a_workload_with_no_bound_must_keep_up_too(choose, cloud):
    def starve_the_logs(job):
        job.carries, job.shares = 10**6, {"logs": 0.5 if job.type == "m7a.medium" else 1}

    cloud.meddle = starve_the_logs
    loads = {"orders": {"rate": 1000, "slo": {"p99": "100ms"}}, "logs": {"rate": 2000}}
    found = choose(0, "--max-brokers", 3, base={"workloads": loads})
    assert (found.chosen, found.by_name["m7a.medium"]["outcome"]) == ("m6i.large", "too_small")
    assert "With 3 brokers it missed. logs: Only" in found.text


def test_local_disks_must_hold_the_retention(choose, cloud):
    # A day is 1.6 TB of replicas, which four survivors hold in 80% of these.
    cloud.meddle = lambda job: job.of_run.update(shape={"disk_bytes": 550 * 10**9})
    found = choose(0, cloud_candidates=[{"broker_type": "m6i.xlarge", "local_disks": 1}])
    assert found.labs == [("measure", "m6i.xlarge", 3), ("confirm", "m6i.xlarge", 5)]
    assert "its local disks hold 550 GB" in found.text


def test_clouds_are_ranked_together_under_the_lowest_limit(choose, cloud):
    tiers = {f"P{n}_LRS": n for n in (6, 15, 20, 30, 40, 50, 60, 70)}
    prices = PRICES | {
        "machine_hour": {"Standard_D2s_v5": 1.5, "Standard_D4ls_v5": 1},
        "disk_tier_month": tiers,
    }
    azure = {"cloud_provider": "azure", "cloud_candidates": ["Standard_D2s_v5"], "cloud_spending_limit": 70}
    cloud.others["azure"] = azure | {"cloud_prices": prices}
    assert "disk_tier_month.P80_LRS" in choose(2, "-i", "inventories/azure", "--check").text
    tiers["P80_LRS"] = 80
    found = choose(0, "-i", "inventories/azure", "--check", cloud_spending_limit=90)
    assert list(found.by_name)[:3] == ["aws: m7a.medium", "azure: Standard_D2s_v5", "aws: m6i.large"]
    # Each broker needs 604 GB, which is a P30, and boots from a P6.
    assert found.candidates[1]["least"]["disks_cost"] == pytest.approx(3 * (30 + 6))
    assert found.spending_limit == 70


def full_generator(job):
    job.of_trials = {"generators": [Generator(host="load-1", cpu_seconds=4 * runs.SECONDS, cores=4)]}


def cold(job):
    job.of_trials = {"unsettled": "the JIT compiler was still at work"}


def near_the_bound(job):
    job.carries, job.p50_ms = 10**6, 24.9


@pytest.mark.parametrize(
    ("trouble", "said"),
    [
        (full_generator, "The load generator may be to blame"),
        (cold, "had not settled"),
        (near_the_bound, "the trials cannot tell"),
        (lambda job: job.fail("VcpuLimitExceeded"), "gave no answer. VcpuLimitExceeded"),
    ],
)
def test_what_is_not_the_machines_fault_leaves_it_open_and_the_search_goes_on(choose, cloud, trouble, said):
    cloud.meddle = lambda job: job.type == "m7a.medium" and trouble(job)
    found = choose(3)
    assert (found.chosen, found.confirmed, found.by_name["m7a.medium"]["outcome"]) == (
        "m6i.large",
        True,
        "open",
    )
    assert said in found.text
    assert "A cheaper cluster of m7a.medium could not be ruled out" in found.text


def test_a_bound_that_was_met_on_burst_credits_is_missed(choose, cloud):
    def on_credits(job):
        job.of_run = {"cluster": (cluster := runs.cluster(job.brokers, "aws"))}
        job.of_trials = {"seen": runs.metrics(job.brokers, cpu_busy=0.9 if job.type == "m7a.medium" else 0.1)}
        job.carries = 10**6
        for host in cluster.group("kafka_broker"):
            host.hardware.limits.cpu_share = Limit(sustained=0.2, burst=1, source="a test")

    cloud.meddle = on_credits
    found = choose(0)
    assert (found.chosen, found.by_name["m7a.medium"]["outcome"]) == ("m6i.large", "too_small")
    assert "It ran above a sustained limit" in found.text


def test_a_choice_whose_confirmations_fail_is_not_called_confirmed(choose, cloud, tmp_path):
    cloud.meddle = lambda job: job.kind == "confirm" and job.fail("No capacity.")
    found = choose(1, cloud_candidates=["m6i.xlarge"])
    assert (found.status, found.chosen, found.confirmed) == ("unconfirmed", "m6i.xlarge", False)
    assert "NOT confirmed" in found.text
    assert "Do not buy on it yet" in (tmp_path / "out/choice.html").read_text()


def test_each_job_gets_what_is_left_less_the_confirmation(choose, cloud):
    found = choose(0, cloud_spending_limit=100)
    spent = [each["spent"] for each in found.attempts]
    limits = [job.given["cloud_spending_limit"] for job in cloud.jobs]
    assert min(spent) > 0
    assert limits[0] < 100 - 1
    assert limits[1] < 100 - spent[0] - 1
    assert limits[2] == pytest.approx(100 - spent[0] - spent[1], abs=0.01)


def test_a_lab_that_was_not_destroyed_ends_the_search(choose, cloud):
    cloud.meddle = lambda job: setattr(job.outcome, "not_destroyed", True)
    found = choose(4)
    assert len(found.labs) == 1
    assert "WAS NOT DESTROYED" in found.text


def test_sigterm_ends_the_search_with_what_is_known(choose, cloud, tmp_path):
    cloud.meddle = lambda job: job.type == "m6i.large" and os.kill(os.getpid(), signal.SIGTERM)
    found = choose(130)
    assert (len(found.labs), found.chosen, found.confirmed) == (2, "m6i.large", False)
    assert (
        "The search was interrupted. The best so far is NOT confirmed"
        in (tmp_path / "out/choice.html").read_text()
    )


def test_all_faults_come_at_once(choose, tmp_path):
    leave_state(Root.of(lab_in(tmp_path, "aws")), {})
    candidates = ["m6i.lrage", "r7i.large", "r7i.large", {"broker_type": "m6i.large", "disk_type": "gp9"}]
    found = choose(
        2, base={"replication_factor": 2}, cloud_candidates=candidates, lab_keep=True, lab_scale=0.1
    )
    for said in (
        *("lab_keep is set", "lab_scale is 0.1", "the lab aws is up already", "r7i.large more than once"),
        *("'m6i.lrage', which is no machine type", "'gp9', which is no disk type", "it has no slo"),
        *("it has `rate: max`", "it takes no writes with a broker down"),
        "missing: cloud_prices.machine_hour.r7i.large. Save what `brokerlab prices -i inventories/aws`",
    ):
        assert said in found.text
    assert found.labs == []


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"cloud_candidates": [{"broker_type": "m6i.large", "disk_iop": 1}]}, "Did you mean disk_iops?"),
        ({"cloud_candidates": []}, "cloud_candidates is empty"),
        ({"cloud_provider": ""}, "sets no cloud_provider"),
        ({"cloud_spending_limit": "{{ budget }}"}, "cloud_spending_limit is a template"),
        ({"cloud_spending_limit": 1}, "too little to measure and confirm any candidate"),
        ({"kafka_settings": {"min.insync.replicas": 3}}, "it takes no writes with a broker down"),
        ({"base": BASE | {"rate": "1000 * brokers"}}, "each candidate would carry another load"),
        ({"base": BASE | {"jvm.heap": "6GiB"}}, "m7a.medium cannot run the suite"),
    ],
)
def test_bad_input_creates_nothing(choose, given, said):
    found = choose(2, **given)
    assert said in found.text
    assert found.labs == []


def test_the_pasted_variables_make_the_cluster_that_was_priced(choose, cloud):
    fast = {"broker_type": "m6i.xlarge", "disk_count": 2, "disk_throughput": None}
    found = choose(0, cloud_candidates=[fast], cloud_disk_throughput=200)
    machines = layout.lay_out(settings.read(cloud.variables | found.variables))["cluster"].machines
    disks = machines["broker-3"].disks
    assert (len(disks), disks[0].throughput) == (2, None)
    assert found.candidates[0]["enough"]["disks"] == f"2 x {disks[0].size_gb} GB gp3"
