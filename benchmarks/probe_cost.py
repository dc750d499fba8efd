"""What collecting metrics costs a broker's host, as a share of one core. The target is under 2%.

    python -m benchmarks.probe_cost [SECONDS]

Under load, it counts the probe's process and its reader's thread in the broker. Any compilation or
garbage that the reader causes is lost in that load, so the whole JVM is then timed at rest, in turns
with the probe and without.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import psutil

from brokerlab.probe.session import Probes, Target
from brokerlab.suite.model import Point
from brokerlab.trials.trial import run_trial
from tests.support.kafka import LocalKafka

TARGET = 0.02
_TURNS = 3


def thread_seconds(pid: int, name: str = "") -> float:
    """Of the live threads whose names start so, to the nanosecond: ticks are too coarse for the probe."""
    tasks = Path(f"/proc/{pid}/task").iterdir()
    named = [task for task in tasks if (task / "comm").read_text().startswith(name)]
    return sum(int((task / "schedstat").read_text().split()[0]) for task in named) / 1e9


def cores(clock: Callable[[], float], work: Callable[[], object]) -> float:
    used, start = clock(), time.monotonic()
    work()
    return (clock() - used) / (time.monotonic() - start)


def probe_pid() -> int:
    [pid] = [each.pid for each in psutil.Process().children() if "brokerlab probe" in str(each.cmdline())]
    return pid


def under_load(kafka: LocalKafka, target: Target, seconds: float) -> float:
    point = Point(
        mode="end_to_end", consumers=1, replication_factor=1, rate=10_000, warmup=0, duration=seconds
    )
    with kafka.fleet() as fleet, Probes([target]) as probes:
        probe, broker = probe_pid(), kafka.processes[1].pid
        cost = cores(
            lambda: thread_seconds(probe) + thread_seconds(broker, "brokerlab-jmx"),
            lambda: run_trial(fleet, point, "cost"),
        )
        metrics = probes.series(time.time() - seconds, seconds)[target.host.name]
        if "produce_total_ms" not in metrics:
            sys.exit(f"The probe read no JMX, so its cost means nothing. {' '.join(probes.gaps())}")
    print(f"under load, for {len(metrics)} metrics a second: {cost:.2%}")
    return cost


def at_rest(kafka: LocalKafka, target: Target, seconds: float) -> float:
    broker = psutil.Process(kafka.processes[1].pid)

    def jvm_seconds() -> float:
        return sum(broker.cpu_times()[:2])

    def turn() -> float:
        alone = cores(jvm_seconds, lambda: time.sleep(seconds))
        with Probes([target]):
            probe = probe_pid()
            watched = cores(lambda: jvm_seconds() + thread_seconds(probe), lambda: time.sleep(seconds))
        print(f"at rest: the broker alone {alone:.2%}, the broker and the probe {watched:.2%}")
        return watched - alone

    cost = median(turn() for _ in range(_TURNS))
    print(f"at rest, the median difference: {cost:.2%}")
    return cost


def main(seconds: float) -> int:
    with tempfile.TemporaryDirectory() as folder, LocalKafka(Path(folder)) as kafka:
        target = kafka.target(1)
        return int(max(under_load(kafka, target, seconds), at_rest(kafka, target, seconds)) >= TARGET)


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1]) if len(sys.argv) > 1 else 20))
