"""`brokerlab check`, and the verdicts and warnings in what `brokerlab report` writes."""

import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from brokerlab.analysis import scorecard, sweeps
from brokerlab.analysis.cautions import Caution
from brokerlab.analysis.results import analyse
from brokerlab.report import page, terminal
from brokerlab.results.model import Settling, Stage
from brokerlab.suite.model import Point
from tests.analysis.judged import point, trials, write
from tests.support import runs
from tests.support.suites import suite_of

P99S = {"met": [6, 7, 6], "missed": [400, 410, 405], "unsure": [30, 45, 60]}


def run_of(path, *statuses, **fields):
    points = [point(status, partitions=n) for n, status in enumerate(statuses, start=1)]
    return write(path, points, [t for each in points for t in trials(each, P99S[each.sweep])], **fields)


def flat(text):
    return " ".join(text.split())


def html(folder):
    return (folder.path / "report.html").read_text()


@pytest.mark.parametrize(
    ("statuses", "code"),
    [
        (["met"], 0),
        (["missed"], 1),
        (["unsure"], 3),
        (["met", "unsure"], 3),
        (["met", "unsure", "missed"], 1),
    ],
)
def test_every_output_agrees_with_the_exit_code(brokerlab, tmp_path, statuses, code):
    run_of(tmp_path / "r", *statuses)
    status, out, _ = brokerlab("check", "r", "--junit", "out/j.xml", "--markdown", "m.md")
    assert status == code
    assert out.startswith(f"SLO {statuses[-1]}")
    assert (tmp_path / "m.md").read_text().startswith(f"### SLO {statuses[-1]}")
    suite = ElementTree.parse(tmp_path / "out/j.xml").find("testsuite")
    counts = [int(suite.get(key)) for key in ("tests", "failures", "errors")]
    assert counts == [len(statuses) + 1, statuses.count("missed"), statuses.count("unsure")]
    status, out, _ = brokerlab("check", "r", "--json")
    data = json.loads(out)
    assert (status, data["exit_code"], data["status"]) == (code, code, statuses[-1])
    assert [each["bounds"][0]["status"] for each in data["points"]] == statuses


def test_a_bound_missed_at_a_rate_that_held_comes_first(brokerlab, tmp_path):
    lingering = point(mode="end_to_end", consumers=1, producer={"linger.ms": "400"})
    unbounded = Point(id="other/1", sweep="other")
    folder = write(
        tmp_path / "r", [unbounded, lingering], runs.trials(unbounded, 900) + trials(lingering, [259] * 3)
    )
    out = brokerlab("report", "r")[1]
    said = "End-to-end p99 was 259 ms, against a bound of 50 ms."
    assert out.startswith(f"SLO missed.\n  missed  base: {said}")
    assert html(folder).index(said) < html(folder).index('class="tiles"')
    assert [row["slo"] for row in runs.summary(folder.path)] == ["", "missed"]


def test_a_verdict_on_a_scaled_suite_says_so(brokerlab, tmp_path):
    with run_of(tmp_path / "r", "met").editing() as run:
        run.suite.scale = 0.1
    assert brokerlab("report", "r")[1].startswith("SLO met, with the suite scaled down to 0.1.")


def test_bad_input_exits_2_with_the_fix(brokerlab, tmp_path):
    write(tmp_path / "plain", [Point()], runs.trials(Point(), 900))
    (run_of(tmp_path / "drill", "met").path / "drills.json").write_text("{}")
    run_of(tmp_path / "r", "met")
    for arguments, said in [
        (["plain"], "slo: {p99: 50ms}"),
        (["drill"], "is a drill's run"),
        (["nowhere"], "has no run.json"),
        (["r", "--junit", "plain"], "cannot write"),
        (["r", "--junit", "r/run.json"], "its own file"),
        (["r", "--junit", "x", "--markdown", "x"], "its own file"),
    ]:
        status, _, errors = brokerlab("check", *arguments)
        assert (status, said in errors) == (2, True), arguments


@pytest.mark.parametrize("state", ["running", "interrupted", "failed"])
def test_a_run_that_did_not_complete_cannot_pass(brokerlab, tmp_path, state):
    run_of(tmp_path / "r", "met", status=state)
    status, out, _ = brokerlab("check", "r", "--junit", "j.xml")
    assert (status, "The run is incomplete" in out) == (3, True)
    assert ElementTree.parse(tmp_path / "j.xml").getroot().get("errors") == "1"
    run_of(tmp_path / "r", "missed", status=state)
    assert brokerlab("check", "r")[0] == 1


def test_lost_trials_are_said_everywhere(brokerlab, tmp_path):
    points = [point(name, partitions=n, repeats=4) for n, name in enumerate("ab", start=1)]
    folder = write(tmp_path / "r", points, [t for each in points for t in trials(each, [2, 2])])
    said = "4 of 8 trials are missing from trials.jsonl"
    status, out, _ = brokerlab("check", "r")
    assert status == 3
    assert said in out
    assert said in brokerlab("report", "r")[1]
    assert said in html(folder)
    assert "4 trials missing" in html(folder)
    assert [(row["slo"], row["missing_trials"]) for row in runs.summary(folder.path)] == [("unsure", "2")] * 2


def test_trials_that_precision_saved_are_not_missing(brokerlab, tmp_path):
    precise = point(repeats=9, precision=0.2)
    write(tmp_path / "r", [precise], trials(precise, [6, 6.01, 6.02, 6]))
    status, out, _ = brokerlab("check", "r")
    assert (status, "missing" in out) == (0, False)


@pytest.mark.parametrize(
    ("rates", "last", "code"),
    [
        ("base: {rate: 200}", "slow", 0),
        ("base: {rate: 200}", "failed", 0),
        ("base: {rate: 250}", "slow", 1),
        ("base: {rate: 400}", "slow", 1),
        ("base: {}", "slow", 1),
        ("base: {rate: 100}\n#, rate: 300", "slow", 1),
    ],
)
def test_a_ramp_may_break_above_its_planned_rate(brokerlab, tmp_path, rates, last, code):
    base, _, fixed = rates.partition("\n#")
    sweep = f"{{ramp: [100, 200, 300, 400], fixed: {{repeats: 1, slo: {{p99: 50ms}}{fixed}}}}}"
    suite = suite_of(f"{base}\nsweeps: [{sweep}]\n")
    first, second, third, fourth = suite.points
    found = [*trials(first, [5]), *trials(second, [6])]
    found += trials(third, [900]) if last == "slow" else [runs.trial(third, status="failed", reason="No.")]
    found.append(runs.trial(fourth, status="skipped", reason="The ramp stopped."))
    write(tmp_path / "r", suite.points, found, suite=suite, status="complete" if last == "slow" else "failed")
    status, out, _ = brokerlab("check", "r", "--junit", "j.xml")
    assert status == code
    assert ("no planned rate" in out) == (base == "base: {}")
    assert ElementTree.parse(tmp_path / "j.xml").getroot().get("failures") == str(code)


def test_names_stay_text(brokerlab, tmp_path):
    name = "<b>|a\x1b\n[x](http://y) @all"
    odd = point(name)
    write(tmp_path / "r", [odd], trials(odd, P99S["missed"]))
    out = brokerlab("check", "r", "--junit", "j.xml", "--markdown", "m.md")[1]
    assert "\x1b" not in out
    assert ElementTree.parse(tmp_path / "j.xml").find("*/testcase").get("name").startswith("<b>|a  [x]")
    assert r"| \<b\>\|a  \[x\](http\://y) \@all |" in (tmp_path / "m.md").read_text()


@pytest.mark.parametrize(("p99s", "warned"), [([283, 223, 30], True), ([30, 36, 27], False)])
def test_latency_that_differs_between_repeats_is_warned_of(brokerlab, tmp_path, p99s, warned):
    folder = write(tmp_path / "r", [Point(rate=500)], trials(Point(rate=500), p99s))
    out = brokerlab("report", "r")[1]
    for text in (out, html(folder), runs.summary(folder.path)[0]["warnings"]):
        assert ("noisy latency" in text) == warned
    assert ("283, 223 and 30.0 ms" in html(folder)) == warned


@pytest.mark.parametrize(
    ("kind", "disks", "each", "shared"),
    [
        ("local", "aaa", "30", "true"),
        ("local", "aab", "60", "true"),
        ("local", "abc", "90", "false"),
        ("hosts", "aaa", "90", "false"),
    ],
)
def test_a_shared_disk_is_counted_once(brokerlab, tmp_path, kind, disks, each, shared):
    seen = runs.metrics(disk_write_bytes_per_s=90e6)
    for n, disk in enumerate(disks, start=1):
        seen[f"broker-{n}"][f"disk_write_bytes_per_s:vd{disk}"] = [90e6] * runs.SECONDS
    found = runs.trials(Point(), 30_000, seen=seen)
    folder = write(tmp_path / "r", [Point()], found, cluster=runs.cluster(kind=kind))
    brokerlab("report", "r")
    (row,) = runs.summary(folder.path)
    assert (row["broker_disk_mb_per_s"], row["broker_disk_shared"]) == (each, shared)
    assert f'"Broker disk">{each} <' in html(folder)
    assert ("shared disk" in html(folder)) == (shared == "true")
    assert ("4 <small>shared" in html(folder)) == (kind == "local")


def test_the_bars_p99_has_a_name_of_its_own(brokerlab, tmp_path):
    uneven = Point(rate=500)
    folder = write(tmp_path / "r", [uneven], trials(uneven, [200, 50, 50]))
    brokerlab("report", "r")
    assert "mean p99 ms, with 95% interval" in html(folder)
    mean = float(runs.summary(folder.path)[0]["p99_ms_mean"])
    shown = re.search(r'"p99 ms">200<small class="under">mean p99 ([\d.]+)<', html(folder))
    assert float(shown[1]) == pytest.approx(mean, rel=0.01)


def test_a_trial_that_had_not_settled_says_so(brokerlab, tmp_path):
    found = trials(point(), P99S["met"])
    found[0].measurement.unsettled = "The brokers were still compiling."
    waits = [Settling(seconds=84), Settling(seconds=120, unsettled="The limit ran out.")]
    stage = Stage(trials=[("base/1", n) for n in range(3)], settling=waits)
    folder = write(tmp_path / "r", [point()], found, stages=[stage])
    out = brokerlab("report", "r")[1]
    assert re.search(r"offered_rate +not settled", out)
    assert "1 of 3 trials had not settled" in flat(out)
    (row,) = runs.summary(folder.path)
    assert ("not settled" in row["warnings"], row["slo"]) == (True, "met")
    assert "1 of 3 repeats: The brokers were still compiling." in html(folder)
    assert "204 s in 2 waits; 1 not settled" in html(folder)
    assert "cold JVMs" not in out + html(folder)


@pytest.mark.parametrize("label", ["broker stalled", "generator stalled"])
def test_a_stall_is_among_the_problems(label):
    analysis = analyse(runs.run([Point()]), runs.trials(Point(), 900))
    (result,) = analysis.results
    stall = Caution(label, "rate", "It stood still.", "host-2 stopped for 7 s.")
    result = replace(result, measured=replace(result.measured, cautions=[stall]))
    analysis = replace(analysis, results=[result])
    grouped = sweeps.group(analysis.results)
    assert "base: host-2 stopped for 7 s." in str(scorecard.of(analysis).problems[0])
    text = terminal.render(analysis, grouped)
    assert text.splitlines()[1].endswith(label)
    assert "host-2 stopped for 7 s." in text
    assert "host-2 stopped for 7 s." in page.render(analysis, grouped).partition("<nav>")[0]


def test_twins_trials_are_counted_once(brokerlab, tmp_path):
    first, twin = Point(id="a/1", sweep="a"), Point(id="b/1", sweep="b")
    stage = Stage(trials=[("a/1", n) for n in range(3)])
    folder = write(tmp_path / "r", [first, twin], runs.trials(first, 900, errors=1), stages=[stage])
    brokerlab("report", "r")
    assert "<p>3 trials, 3 errors, 1 point with the same settings as another</p>" in html(folder)
    assert "missing from" not in html(folder)
