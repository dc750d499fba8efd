"""`optimize` on a real broker, against a grid of five times as many trials.

    python -m benchmarks.optimize_kafka FOLDER [--grid RUN]

Run it from the checkout, on an idle machine. It takes about half an hour, and keeps its runs in FOLDER.
The machine's speed may change between runs, so every ratio is taken within a last run, which measures the
start, what the searches found and the grid's best points again. It exits with 1 if a target is missed.
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from brokerlab.analysis import results
from brokerlab.results.folder import RunFolder
from tests.support.job import Job, local_inventory

BUDGET = 30
LOAD = {"record_size": 256, "partitions": 6, "replication_factor": 1, "warmup": "1s", "duration": "3s"}
SPACE: dict[str, list[Any]] = {
    "producer.batch.size": ["1KiB", "4KiB", "16KiB", "64KiB", "256KiB"],
    "producer.linger.ms": [0, 5, 50],
    "producer.compression.type": ["none", "gzip", "snappy", "lz4", "zstd"],
    "producer.max.in.flight.requests.per.connection": [1, 5],
}
POOR = dict(zip(SPACE, ["4KiB", 0, "gzip", 1], strict=True))
# The grid's highest single trial may have been lucky, so several are measured again.
RIVALS, REPEATS = 3, 8


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--grid", type=Path, help="An earlier run of the grid, in place of a new one.")
    options = parser.parse_args()
    folder = options.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    inventory = local_inventory(folder, kafka_jvm_flags=[], benchmark_warmup_limit="3min")

    def play(playbook: str, **variables: Any) -> Any:
        return Job(folder, playbook, inventory, **variables).finish(seconds=3600)

    def measure(name: str, base: dict[str, Any], **rest: Any) -> RunFolder:
        suite = folder / f"{name}.yml"
        suite.write_text(json.dumps({"name": name, "base": LOAD | base} | rest))
        run: RunFolder = play("benchmark", lab_suite=suite).run
        print(f"{name}: {run.path}", flush=True)
        return run

    def search(name: str, start: dict[str, Any]) -> Any:
        run = measure(name, start, optimize={"budget": BUDGET, "space": SPACE})
        return json.loads((run.path / "optimize.json").read_text())

    try:
        play("deploy")
        if options.grid:
            grid = RunFolder(options.grid)
        else:
            grid = measure("grid", {"repeats": 1}, sweeps=[{"vary": SPACE}])
        ranked = sorted(results.read(grid).measured, key=lambda each: -each.rate.mean)
        best = {f"grid{place + 1}": each.point.varied for place, each in enumerate(ranked[:RIVALS])}
        poor, good = search("from-poor", POOR), search("from-good", best["grid1"])
        points = {"poor": POOR, "found": POOR | poor["changes"], **best}
        sweeps = [{"name": name, "fixed": settings} for name, settings in points.items()]
        again = results.read(measure("again", {"repeats": REPEATS}, sweeps=sweeps))
    finally:
        play("destroy")
    rates = {each.point.sweep: each.rate.mean for each in again.measured}
    share, gain = rates["found"] / max(rates[name] for name in best), rates["found"] / rates["poor"] - 1
    low, high = poor["gain"]["low"], poor["gain"]["high"]
    checks = {
        f"From poor settings, {poor['changes']} reached {share:.0%} of the grid's best": share >= 0.9,
        f"The gain was {gain:.0%} again, against {low:.0%} to {high:.0%} confirmed": low <= gain <= high,
        f"From the grid's best, it changed {good['changes'] or 'nothing'}": len(good["changes"]) <= 1,
    }
    for said, passed in checks.items():
        print(f"{'ok    ' if passed else 'MISSED'} {said}.")
    return 0 if all(checks.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
