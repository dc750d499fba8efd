"""Files that a release wrote must open, whole, for ever. Never regenerate them: add a folder beside them."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from pydantic import TypeAdapter

from brokerlab.drills import record as drills
from brokerlab.rebalance import plan_file, snapshot
from brokerlab.rebalance.record import Record as RebalanceJournal
from brokerlab.results.folder import RunFolder
from brokerlab.rollout.model import Record as RolloutJournal
from brokerlab.workflow.build_report import build

STORED = Path(__file__).with_name("format-1")


def lost(stored, now, where=""):
    """The places in `stored` whose values `now` lacks. It may have more."""
    if isinstance(stored, dict) and isinstance(now, dict):
        return [
            place
            for key, value in stored.items()
            for place in (lost(value, now[key], f"{where}/{key}") if key in now else [f"{where}/{key}"])
        ]
    if isinstance(stored, list) and isinstance(now, list) and len(stored) == len(now):
        # Sets are stored as lists, in no order.
        if all(isinstance(each, str) for each in stored + now) and sorted(stored) == sorted(now):
            return []
        pairs = enumerate(zip(stored, now, strict=True))
        return [place for number, pair in pairs for place in lost(*pair, f"{where}/{number}")]
    return [] if stored == now else [where]


def as_json(value):
    return json.loads(TypeAdapter(type(value)).dump_json(value))


def test_the_comparison_sees_a_loss():
    assert lost({"a": [{"b": 1}], "c": 2, "d": 3}, {"a": [{"b": 2}], "d": 3, "e": 4}) == ["/a/0/b", "/c"]


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("run/run.json", lambda file: RunFolder(file.parent).read()),
        ("drill/drills.json", lambda file: drills.read(file.parent)),
        ("snapshot.json", snapshot.read),
        ("rollout-journal.json", lambda file: RolloutJournal.model_validate_json(file.read_text())),
        ("rebalance-journal.json", lambda file: RebalanceJournal.model_validate_json(file.read_text())),
    ],
)
def test_a_file_opens_whole(name, read):
    assert lost(json.loads((STORED / name).read_text()), as_json(read(STORED / name))) == []


def test_trials_open_whole():
    lines = (STORED / "run/trials.jsonl").read_text().splitlines()
    assert lost([*map(json.loads, lines)], [*map(as_json, RunFolder(STORED / "run").trials())]) == []


def test_a_run_gives_the_same_figures(tmp_path):
    folder = shutil.copytree(STORED / "run", tmp_path / "run")
    build(RunFolder(folder))
    with (folder / "summary.csv").open(newline="", encoding="utf-8") as file:
        rates = {row["point"]: float(row["records_per_s"]) for row in csv.DictReader(file) if row["p99_ms"]}
    twins = dict.fromkeys(["batch-size/3", "acks/1", "codec/1"], 166_980 / 3)
    assert rates == pytest.approx(twins | {"end-to-end/1": 15_119 / 3}, abs=1)


@pytest.mark.parametrize(("bound", "status"), [(0.005, "missed"), (0.2, "unsure"), (10, "unsure")])
def test_a_run_gets_verdicts(tmp_path, bound, status):
    """The folder keeps 2 of its 27 trials, so even a bound that they meet is not shown to be met."""
    folder = shutil.copytree(STORED / "run", tmp_path / "run")
    run = json.loads((folder / "run.json").read_text())
    run["suite"]["points"][-1]["slo"] = {"p99": bound}
    (folder / "run.json").write_text(json.dumps(run))
    said = build(RunFolder(folder))
    assert said.startswith(f"SLO {status}.")
    assert "missing from trials.jsonl" in said
    assert said.count("may be from cold JVMs") == 1
    assert (folder / "report.html").read_text().count("may be from cold JVMs") == 1

    run["stages"][0]["trials"] = [["batch-size/3", 0], ["end-to-end/1", 0]]
    run["suite"]["points"] = [run["suite"]["points"][place] for place in (2, -1)]
    (folder / "run.json").write_text(json.dumps(run))
    assert build(RunFolder(folder)).startswith("SLO met." if bound == 10 else f"SLO {status}.")


def test_a_plan_has_the_same_steps():
    steps = plan_file.read(STORED / "plan.yml").steps
    assert [step.kind for step in steps] == ["directory"] * 5 + ["broker"] * 2
    assert steps[0].after == ((1, "/data/three/topics"), (3, "/data/bus/topics"))
