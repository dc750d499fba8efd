"""The agent's memory after a trial, and after one ten times as long. It should be the same.

    python -m benchmarks.agent_memory [SECONDS]

Each driver runs end to end at a set rate, in one agent, first for SECONDS and then for ten times that.
It exits with 1 if resident memory grew by more than a tenth.
"""

import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

from brokerlab.results.model import Generator
from brokerlab.suite.model import Driver, Point
from brokerlab.trials.trial import run_trial
from tests.support.kafka import LocalKafka

DRIVERS: tuple[Driver, ...] = ("java", "wire")
MOST_GROWTH = 1.1
MB = 1e6


def after_both(kafka: LocalKafka, driver: Driver, seconds: float) -> list[Generator]:
    point = Point(
        driver=driver,
        mode="end_to_end",
        consumers=1,
        replication_factor=1,
        record_size=100,
        rate=50_000,
        warmup=1,
        # Pages that the JVM has reserved count as resident only once touched, which would pass for growth.
        client_jvm={"AlwaysPreTouch": "true"},
    )
    with kafka.fleet() as fleet:
        lengths = [point.model_copy(update={"duration": each}) for each in (seconds, 10 * seconds)]
        return [run_trial(fleet, each, "memory").generators[0] for each in lengths]


def main() -> int:
    seconds = float(sys.argv[1]) if len(sys.argv) > 1 else 10
    with tempfile.TemporaryDirectory() as folder, LocalKafka(folder) as kafka, ThreadPoolExecutor() as pool:
        found = list(pool.map(lambda driver: after_both(kafka, driver, seconds), DRIVERS))
    growths = []
    for driver, (short, long) in zip(DRIVERS, found, strict=True):
        if not (short.rss_bytes and long.rss_bytes and short.heap_bytes and long.heap_bytes):
            raise SystemExit("Resident memory is read from /proc, so this needs Linux.")
        growths.append(long.rss_bytes / short.rss_bytes)
        print(
            f"{driver}: resident {short.rss_bytes / MB:.0f} MB, then {long.rss_bytes / MB:.0f} MB "
            f"({growths[-1]:.2f} x); "
            f"heap in use {short.heap_bytes / MB:.0f} MB, then {long.heap_bytes / MB:.0f} MB"
        )
    return 0 if max(growths) <= MOST_GROWTH else 1


if __name__ == "__main__":
    sys.exit(main())
