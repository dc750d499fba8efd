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
from brokerlab.report.build import build
from brokerlab.results.folder import RunFolder
from brokerlab.rollout.model import Record as RolloutJournal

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
    assert rates == pytest.approx({"batch-size/3": 166_980 / 3, "end-to-end/1": 15_119 / 3}, abs=1)


def test_a_plan_has_the_same_steps():
    steps = plan_file.read(STORED / "plan.yml").steps
    assert [step.kind for step in steps] == ["directory"] * 5 + ["broker"] * 2
    assert steps[0].after == ((1, "/data/three/topics"), (3, "/data/bus/topics"))
