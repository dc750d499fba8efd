"""The agent's memory some way into a trial, and ten times as far into another. It should be the same.

    python -m benchmarks.agent_memory [SECONDS]

Each case runs in an agent of its own, first for SECONDS and then for ten times that. It exits with 1 if
resident memory grew by more than a tenth, or the live heap by more than a tenth and 2 MB. A leak could hide
from the first for long, in a heap that is mostly empty.
"""

import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import psutil

from brokerlab.kafka.fleet import Fleet
from brokerlab.suite.model import Point
from brokerlab.tools.java import java
from brokerlab.trials.trial import Hooks, Tick, run_trial
from tests.support.kafka import LocalKafka

_STEADY = Point(mode="end_to_end", consumers=1, rate=50_000)
CASES = {
    "java at a set rate": _STEADY,
    "wire at a set rate": _STEADY.model_copy(update={"driver": "wire"}),
    # With the producer's buffer always full, its records live long enough to be promoted.
    "java at full speed": Point(),
}
MB = 1e6
MOST_GROWTH, HEAP_SLACK = 1.1, 2 * MB
_SECONDS_TO_LOOK = 12


class Memory(NamedTuple):
    resident: int
    live: int


def look(pid: int) -> Memory:
    resident = psutil.Process(pid).memory_info().rss
    # It collects all garbage first.
    command = [str(java().with_name("jcmd")), str(pid), "GC.class_histogram"]
    classes = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    if not (total := re.search(r"^Total +\d+ +(\d+)", classes, re.MULTILINE)):
        raise SystemExit(f"jcmd gave no total:\n{classes[-500:]}")
    return Memory(resident, int(total[1]))


def after(fleet: Fleet, point: Point, seconds: float) -> Memory:
    """While the load still runs, since what a trial hoards would go with it."""
    began: list[float] = []
    looks: list[tuple[Memory, float]] = []

    def tick(now: Tick) -> None:
        if now.phase == "measure" and not looks:
            began.append(now.elapsed)
            if now.elapsed - began[0] >= seconds:
                looks.append((look(fleet.links[0].pid), time.time()))

    lasting = point.model_copy(update={"duration": seconds + _SECONDS_TO_LOOK})
    measured = run_trial(fleet, lasting, "memory", Hooks(tick))
    if not looks or looks[0][1] > measured.window_start + measured.window_seconds:
        raise SystemExit("The trial ended before its memory was read. Is the machine idle?")
    return looks[0][0]


def both(kafka: LocalKafka, case: Point, seconds: float) -> list[Memory]:
    # Pages that the JVM has reserved count as resident only once touched, which would pass for growth.
    touched = {"AlwaysPreTouch": "true"}
    point = case.model_copy(
        update={"replication_factor": 1, "record_size": 100, "warmup": 2, "client_jvm": touched}
    )
    with kafka.fleet() as fleet:
        # This one starts the agent anew with those flags, and loads its classes.
        run_trial(fleet, point.model_copy(update={"duration": 1}), "memory")
        return [after(fleet, point, each) for each in (seconds, 10 * seconds)]


def main() -> int:
    seconds = float(sys.argv[1]) if len(sys.argv) > 1 else 10
    with tempfile.TemporaryDirectory() as folder, LocalKafka(folder) as kafka, ThreadPoolExecutor() as pool:
        found = list(pool.map(lambda case: both(kafka, case, seconds), CASES.values()))
    grew = False
    for name, (short, long) in zip(CASES, found, strict=True):
        grew |= long.resident > short.resident * MOST_GROWTH
        grew |= long.live > short.live * MOST_GROWTH + HEAP_SLACK
        print(
            f"{name}: resident {short.resident / MB:.0f} MB, then {long.resident / MB:.0f} MB; "
            f"live heap {short.live / MB:.1f} MB, then {long.live / MB:.1f} MB"
        )
    return int(grew)


if __name__ == "__main__":
    sys.exit(main())
