"""What a run with `optimize` ends in, and what the other commands make of it."""

import itertools
import json
import re
import shlex

import pytest
from playwright.sync_api import expect

from brokerlab.analysis.settings import differing, flat
from brokerlab.optimize import history
from brokerlab.optimize.model import Gain
from brokerlab.profile.load import load_profile
from brokerlab.profile.resolve import resolve_sections
from brokerlab.report.optimum.words import Figure
from brokerlab.suite.load import load_suite
from brokerlab.suite.shape import Shape
from brokerlab.workflow.build_report import build
from tests.analysis.test_pages import MARKUP, fits
from tests.support import runs, searches

BATCH, THREADS, HEAP = "producer.batch.size", "broker.num.io.threads", "jvm.heap"
SUITE = """
base: {%s, producer: {batch.size: 16KiB}, broker: {num.replica.fetchers: 2}, jvm: {heap: 4GiB}}
optimize:
  goal: %s
  budget: 20
  space:
    producer.batch.size: [4KiB, 16KiB, 256KiB]
    producer.linger.ms: [0, 5, 20, 50]
    producer.acks: [1, all]
    partitions: [6, 12]
    broker.num.io.threads: [8, 16]
    broker.log.retention.ms: [1000000, 604800000]
    jvm.heap: [4GiB, 8GiB]
"""
PACED = "rate: 1000, slo: {p99: 50ms}"
MIX = "workloads: {orders: {rate: 1000, slo: {p99: 50ms}}, clicks: {rate: 500, slo: {p99: 80ms}}}"
WINNER = {BATCH: "256KiB", THREADS: "16"}
TRIES = [{BATCH: "4KiB"}, {"producer.linger.ms": "0"}, {"producer.linger.ms": "50"}, {HEAP: "8GiB"}, WINNER]


def has(settings, key, value):
    return any(name.endswith(key) and each == value for name, each in settings.items())


def surface(settings, phase):
    """The winner is 50% better, and looks twice as good until it is confirmed. Three tries go badly."""
    if has(settings, BATCH, "4096"):
        return {"status": "skipped", "reason": "It was hopeless.", "ended_early_at": 200}
    if has(settings, "linger.ms", "0"):
        return {"status": "failed", "reason": MARKUP}
    if has(settings, "linger.ms", "50"):
        return {"p50_ms": 40}
    times = (1.5 if phase == "confirm" else 2) if has(settings, BATCH, "262144") else 1
    return {"rate": 1000 * times, "p50_ms": 6 / times, "cores": 1.2 / times}


def only_lucky(settings, phase):
    return {"rate": 1000, "p50_ms": 6} if phase == "confirm" else surface(settings, phase)


@pytest.fixture
def search(brokerlab, tmp_path):
    """Gives the terminal's text on one line, and optimize.json."""

    def run(base="rate: max", goal="throughput", figures=surface, finalist=WINNER, name="r", **options):
        searches.write(tmp_path / name, SUITE % (base, goal), figures, TRIES, finalist, **options)
        code, text, _ = brokerlab("report", name)
        assert code == 0
        return " ".join(text.split()), json.loads((tmp_path / name / "optimize.json").read_text())

    return run


def profile(folder):
    return resolve_sections(load_profile(str(folder / "recommend" / "profile.yml")), Shape().host(None))


def test_only_the_confirmed_gain_is_given_and_it_is_one_figure(search, brokerlab, tmp_path):
    text, found = search()
    folder = searches.RunFolder(tmp_path / "r")
    assert Gain(**found["gain"]) == history.outcome(folder.read(), folder.trials()).gain
    assert found["gain"]["low"] < 0.5 < found["gain"]["high"] < 0.7
    assert (found["status"], found["changes"]) == ("improved", {BATCH: "262144", THREADS: "16"})
    assert [found[each]["figure"] for each in ("start", "winner")] == pytest.approx([1000, 1500], rel=0.02)
    assert (found["trials"], found["rejected"]) == (len(list(folder.trials())), None)
    said = Figure("throughput", "", "more", "less").change(Gain(**found["gain"]))
    files = [folder.path / "report.html", *(folder.path / "recommend").glob("pro*")]
    for each in (text, " ".join(brokerlab("recommend", "r")[1].split()), *(it.read_text() for it in files)):
        assert f"2 changes together gave {said}" in each
        assert len(re.findall(r"95% interval:? [+-]?\d", each)) == 1
        assert not re.search("Peak|is fastest|most data moved|points failed", each)
    rows = {each["point"]: each["status"] for each in runs.summary(folder.path)}
    assert list(rows) == [*(f"search/{n}" for n in range(1, 7)), "confirm/1", "confirm/2"]
    assert (rows["search/2"], rows["search/3"]) == ("skipped", "failed")


def test_the_files_are_ready_for_rollout_and_recommend_writes_the_same(search, brokerlab, tmp_path):
    text, found = search(finalist=WINNER | {"partitions": "12"})
    written = {each.name: each.read_text() for each in (tmp_path / "r" / "recommend").iterdir()}
    assert set(written) == {"profile.yml", "producer.properties", "topic.properties", "confirm.yml"}
    broker = profile(tmp_path / "r")["broker"]
    assert (broker["num.io.threads"], broker["num.replica.fetchers"]) == ("16", "2")
    assert "# Was 16384.\nbatch.size=262144\n" in written["producer.properties"]
    assert f"clients yourself, as a rollout does not: {BATCH}." in text
    assert "topics yourself, as a rollout does not: partitions." in text
    command = shlex.split(text[text.index("ansible-playbook") :])
    assert f"lab_profile={tmp_path / 'r/recommend/profile.yml'}" in command
    start, winner = map(flat, load_suite(tmp_path / "r/recommend/confirm.yml", Shape()).points)
    assert {key: winner[key] for key in differing(start, winner)} == found["changes"]

    again = json.loads(brokerlab("recommend", "r", "--json", "-o", "elsewhere")[1])
    assert {each["key"]: each["after"] for each in again["changes"]} == found["changes"]
    assert (again["gain"], {each["gain"] for each in again["changes"]}) == (found["gain"], {None})
    assert {each.name: each.read_text() for each in (tmp_path / "elsewhere").iterdir()} == written
    code, _, error = brokerlab("recommend", "r", "--goal", "latency")
    assert (code, "searched for throughput" in error) == (2, True)


def test_a_finalist_that_was_only_lucky_is_no_gain(search, tmp_path):
    text, found = search(figures=only_lucky)
    assert text.startswith("Nothing beat your settings.")
    assert "ansible-playbook" not in text
    assert (found["changes"], found["gain"], found["winner"]) == ({}, {"share": 0, "low": 0, "high": 0}, None)
    assert found["rejected"]["changes"] == {BATCH: "262144", THREADS: "16"}
    assert found["rejected"]["gain"]["low"] < 0 < found["rejected"]["gain"]["high"]
    assert [each.name for each in (tmp_path / "r" / "recommend").iterdir()] == ["profile.yml"]
    assert profile(tmp_path / "r")["broker"].get("num.io.threads") != "16"


@pytest.mark.parametrize(
    ("base", "goal", "said", "start"),
    [
        (PACED, "cpu", "less broker CPU", 1.2),
        (PACED, "latency", "lower p99", 24),
        (MIX, "latency", "lower latency in the workload nearest its bound", 24 / 50),
    ],
)
def test_less_is_a_gain_for_latency_and_cpu(search, tmp_path, base, goal, said, start):
    text, found = search(base, goal)
    assert found["gain"]["share"] == pytest.approx(1 / 3, abs=0.03)
    assert found["start"]["figure"] == pytest.approx(start, rel=0.05)
    assert (said in text, found["slo"]) == (True, "met")
    names = ["orders.producer", "clicks.producer"] if base == MIX else ["producer"]
    for name in names:
        assert "batch.size=262144" in (tmp_path / "r" / "recommend" / f"{name}.properties").read_text()
    assert len(load_suite(tmp_path / "r/recommend/confirm.yml", Shape()).points) == 2


@pytest.mark.parametrize(
    ("gain", "said"),
    [
        (Gain(0.2, 0.1, 0.3), "20% lower p99 (95% interval: 10% to 30% lower)"),
        (Gain(-0.2, -0.5, 0.1), "20% higher p99 (95% interval: 50% higher to 10% lower)"),
        (Gain(0.992, 0.97, 0.9999), "99.2% lower p99 (95% interval: 97% to 99.9% lower)"),
    ],
)
def test_a_gain_in_words(gain, said):
    assert Figure("p99", "ms", "lower", "higher").change(gain) == said


def test_risky_winners_are_named_and_a_shrunk_heap_is_written_as_typed(search, tmp_path):
    risky = {"producer.acks": "1", "broker.log.retention.ms": "1000000", HEAP: "8GiB"}
    text, found = search(finalist=WINNER | risky, scale=0.25)
    assert "producer.acks: This changes how safe the records are." in text
    assert "unless rollout_accept_risky names log.retention.ms." in text
    assert "scaled down to 0.25" in text
    assert any("rollout_accept_risky names" in each for each in found["cautions"])
    assert (found["changes"][HEAP], profile(tmp_path / "r")["jvm"]["heap"]) == (str(2**31), str(2**33))


def test_a_finalist_that_is_only_unsure_beats_a_start_that_misses_and_says_so(search):
    noisy = itertools.cycle([3, 12])

    def figures(settings, phase):
        return {"p50_ms": next(noisy) if phase == "confirm" and has(settings, BATCH, "262144") else 100}

    text, found = search(PACED, "latency", figures)
    assert (found["status"], found["slo"]) == ("mended", "unsure")
    assert "it takes more to be sure of the slo" in found["answer"]
    assert "add brokers" not in text


@pytest.mark.parametrize(
    ("start", "finalist", "status", "code", "point", "said"),
    [
        ({"p50_ms": 30}, {"p50_ms": 4}, "mended", 0, "confirm/2", "2 changes mended that"),
        ({"status": "failed", "reason": "It died."}, {"p50_ms": 4}, "mended", 0, "confirm/2", "It died."),
        ({"p50_ms": 4}, {"p50_ms": 30, "cores": 0.5}, "unbeaten", 0, "confirm/1", "not shown to keep"),
        (
            {"p50_ms": 4},
            {"status": "failed", "reason": "It died."},
            "unbeaten",
            0,
            "confirm/1",
            "failed or fell",
        ),
        ({"p50_ms": 30}, {"p50_ms": 20}, "out_of_bounds", 1, "confirm/1", "No settings were shown"),
    ],
)
def test_check_and_capacity_count_only_what_is_recommended(
    search, brokerlab, start, finalist, status, code, point, said
):
    def figures(settings, phase):
        if phase != "confirm":
            return surface(settings, phase)
        return finalist if has(settings, BATCH, "262144") else start

    text, found = search(PACED, "cpu", figures)
    assert (found["status"], found["gain"] is None) == (status, "status" in start)
    assert said in text
    exit_code, text, _ = brokerlab("check", "r", "--json")
    checked = json.loads(text)
    assert (exit_code, checked["problems"], checked["status"]) == (code, [], found["slo"])
    assert [each["point"] for each in checked["points"]] == [point]
    assert json.loads(brokerlab("capacity", "r", "--json")[1])["point"] == point


def test_compare_leaves_out_what_was_only_tried(search, brokerlab):
    search(name="a")
    search(name="b")
    code, text, _ = brokerlab("compare", "a", "b", "--fail-below", "20%", "--strict", "--no-pool")
    assert (code, "in 2 points" in text, "search" in text) == (0, True, False)


@pytest.mark.parametrize("trials", [0, 4, 10])
def test_an_unfinished_search_recommends_nothing(search, brokerlab, tmp_path, trials):
    (tmp_path / "r" / "recommend").mkdir(parents=True)
    (tmp_path / "r" / "recommend" / "profile.yml").write_text("stale")
    text, found = search(PACED, "cpu", stop_after=trials)
    assert (found["status"], found["changes"], found["trials"]) == ("unfinished", {}, trials)
    assert (found["gain"]["high"], found["rejected"], found["slo"]) == (0, None, "unsure")
    assert (f"lab_resume={tmp_path / 'r'}" in text) == bool(trials)
    assert brokerlab("check", "r")[0] == 3
    for command in ("recommend", "capacity"):
        code, _, error = brokerlab(command, "r")
        assert (code, "lab_resume" in error) == (2, True)
    assert not (tmp_path / "r" / "recommend").exists()


def test_a_run_that_failed_before_its_search_has_an_answer(tmp_path):
    (tmp_path / "s.yml").write_text(SUITE % (PACED, "cpu"))
    suite = load_suite(tmp_path / "s.yml", Shape())
    folder = runs.write(tmp_path / "r", [], [], suite=suite, cluster=None, status="failed", reason="No Java.")
    assert "The run failed. No Java." in build(folder)
    assert json.loads((folder.path / "optimize.json").read_text())["status"] == "unfinished"


def test_doubts_about_the_confirmation_are_shown_and_others_are_not(search):
    def figures(settings, phase):
        fault = {"unsettled": "The JIT was busy."} if phase == "confirm" else {"errors": 3}
        return surface(settings, phase) | fault

    text, found = search(figures=figures)
    assert "The winner and your settings:" in text
    assert any("The JIT was busy" in each for each in found["cautions"])
    assert "errors" not in text


def test_the_page_leads_with_the_answer_and_draws_the_search(search, opened, tmp_path):
    _, found = search(PACED, "cpu")
    page = opened(tmp_path / "r" / "report.html")
    expect(page.locator("section").first).to_contain_text("2 changes together gave")
    chart = page.get_by_role("img", name="Broker CPU, trial by trial")
    expect(chart.locator("circle, path")).to_have_count(found["trials"])
    expect(chart.locator("line.rule")).to_have_count(2)
    assert found["restarts"] == 2
    for name in ("ended early", "failed or fell behind", "over a bound", "confirming"):
        expect(page.locator("#search .legend")).to_contain_text(name)
    latency = page.get_by_role("img", name="p99 against broker CPU")
    highest = min(latency.locator("circle").all(), key=lambda each: float(each.get_attribute("cy")))
    assert float(highest.get_attribute("cy")) < float(latency.locator("line.bound").get_attribute("y1"))
    highest.hover()
    expect(page.locator("#latency .tip")).to_contain_text("Trial 4")
    expect(page.locator("#effects h2")).to_contain_text("the model's estimate")
    expect(page.locator("#limit")).to_contain_text(found["evidence"])
    expect(page.locator("#trials tbody tr")).to_have_count(found["trials"])
    expect(page.locator("#trials")).to_contain_text(MARKUP)
    page.get_by_role("button", name="winner").click()
    expect(page.locator(".details")).to_contain_text("Repeat")
    page.set_viewport_size({"width": 360, "height": 900})
    page.wait_for_function("document.querySelector('#search svg[role]').clientWidth < 360")
    assert fits(page)
    assert page.evaluate("[window.ran, document.images.length]") == [None, 0]
