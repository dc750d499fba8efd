"""Whether analysis grows linearly: its CPU time at 10,000 points over that at 1,000, in one run.

python benchmarks/analysis_scaling.py

The run folders are made up: 10 points a sweep, 2 repeats of 20 s, and 5 metrics for each of 3 brokers.
Exits 1 if ten times the points take more than fifteen times as long.
"""

import importlib
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from brokerlab.analysis import results, sweeps
from brokerlab.analysis.compare import compare
from brokerlab.analysis.recommend import recommend
from brokerlab.results.folder import RunFolder
from brokerlab.workflow.build_report import build

SIZES = (1_000, 10_000)
MOST_GROWTH = 15


def make(path: Path, size: int) -> RunFolder:
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    runs = importlib.import_module("tests.support.runs")
    points = [
        point
        for number in range(size // 10)
        for point in runs.sweep(f"s{number}", "producer.linger.ms", range(10), record_size=100 + number)
    ]
    seen = runs.metrics()
    trials = (
        each
        for n, point in enumerate(points)
        for each in runs.trials(point, 10_000 + n % 10 * 900, 2, seen=seen)
    )
    folder: RunFolder = runs.write(path, points, trials)
    return folder


def cpu_seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def measure(size: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = make(Path(scratch), size)
        first = results.read(folder)
        second = results.Analysis(first.run.model_copy(update={"id": "again"}), first.results, first.ceilings)
        return {
            "report": cpu_seconds(lambda: build(folder)),
            "compare": cpu_seconds(lambda: compare([first, second])),
            "recommend": cpu_seconds(lambda: recommend(first, sweeps.group(first.results), None, False)),
        }


def main() -> int:
    measure(10)  # imports and templates load once, and would flatter the ratio
    small, large = map(measure, SIZES)
    print(f"{'CPU seconds':<12}{SIZES[0]:>8,}{SIZES[1]:>8,}   ratio")
    for name in small:
        print(f"{name:<12}{small[name]:>8.2f}{large[name]:>8.2f}{large[name] / small[name]:>8.1f}")
    return int(any(large[name] > MOST_GROWTH * small[name] for name in small))


if __name__ == "__main__":
    sys.exit(main())
