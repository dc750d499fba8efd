"""The agent's memory after a trial, and after one ten times as long. It should be the same.

    python -m benchmarks.agent_memory [SECONDS]

Each case runs in an agent of its own, first for SECONDS and then for ten times that.
It exits with 1 if resident memory grew by more than a tenth.
"""

import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

from brokerlab.results.model import Generator
from brokerlab.suite.model import Point
from brokerlab.trials.trial import run_trial
from tests.support.kafka import LocalKafka

_STEADY = Point(mode="end_to_end", consumers=1, rate=50_000)
CASES = {
    "java at a set rate": _STEADY,
    "wire at a set rate": _STEADY.model_copy(update={"driver": "wire"}),
    # With the producer's buffer always full, its records live long enough to be promoted.
    "java at full speed": Point(),
}
MOST_GROWTH = 1.1
MB = 1e6


def after_both(kafka: LocalKafka, case: Point, seconds: float) -> list[Generator]:
    # Pages that the JVM has reserved count as resident only once touched, which would pass for growth.
    touched = {"AlwaysPreTouch": "true"}
    point = case.model_copy(
        update={"replication_factor": 1, "record_size": 100, "warmup": 1, "client_jvm": touched}
    )
    with kafka.fleet() as fleet:
        lengths = [point.model_copy(update={"duration": each}) for each in (seconds, 10 * seconds)]
        return [run_trial(fleet, each, "memory").generators[0] for each in lengths]


def main() -> int:
    seconds = float(sys.argv[1]) if len(sys.argv) > 1 else 10
    with tempfile.TemporaryDirectory() as folder, LocalKafka(folder) as kafka, ThreadPoolExecutor() as pool:
        found = list(pool.map(lambda case: after_both(kafka, case, seconds), CASES.values()))
    growths = []
    for name, (short, long) in zip(CASES, found, strict=True):
        if not (short.rss_bytes and long.rss_bytes and short.heap_bytes and long.heap_bytes):
            raise SystemExit("Resident memory is read from /proc, so this needs Linux.")
        growths.append(long.rss_bytes / short.rss_bytes)
        print(
            f"{name}: resident {short.rss_bytes / MB:.0f} MB, then {long.rss_bytes / MB:.0f} MB "
            f"({growths[-1]:.2f} x); "
            f"heap in use {short.heap_bytes / MB:.0f} MB, then {long.heap_bytes / MB:.0f} MB"
        )
    return 0 if max(growths) <= MOST_GROWTH else 1


if __name__ == "__main__":
    sys.exit(main())
