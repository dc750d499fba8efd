"""What collecting metrics costs a broker's host, as a share of one core. The target is under 2%.

    python -m benchmarks.probe_cost [SECONDS]

Under load, it counts the probe's process and its reader's thread in the broker. The reader also
causes compilation and garbage, which show on an idle broker: there the whole JVM is timed, with the
probe and without.
"""

import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import psutil

from brokerlab.cluster.model import Hardware, Host
from brokerlab.probe.session import Probes, Target
from brokerlab.reach import Reach
from brokerlab.suite.model import Point
from brokerlab.trials.trial import run_trial
from tests.support.kafka import LocalKafka

TARGET = 0.02
_SETTLING_SECONDS = 10


def cpu_seconds(pid: int, thread: str = "") -> float:
    """Of the process's threads whose names start so, to the nanosecond: ticks are too coarse for this."""
    tasks = [
        task for task in Path(f"/proc/{pid}/task").iterdir() if (task / "comm").read_text().startswith(thread)
    ]
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def cores(parts: Sequence[tuple[int, str]], work: Callable[[], object]) -> list[float]:
    before, start = [cpu_seconds(*part) for part in parts], time.monotonic()
    work()
    seconds = time.monotonic() - start
    return [(cpu_seconds(*part) - used) / seconds for part, used in zip(parts, before, strict=True)]


def main(seconds: float) -> int:
    with tempfile.TemporaryDirectory() as folder, LocalKafka(Path(folder)) as kafka, kafka.fleet() as fleet:
        broker = kafka.processes[1].pid
        host = Host(
            name="broker",
            groups=["kafka_broker"],
            hardware=Hardware(machine_id="", cores=1, memory_bytes=0),
            log_dirs=[str(kafka.log_dir(1))],
            config_file=str(kafka.config_file(1)),
        )
        point = Point(
            mode="end_to_end", consumers=1, replication_factor=1, rate=10_000, warmup=0, duration=seconds
        )
        with Probes([Target(host=host, reach=Reach(), python=sys.executable)]) as probes:
            [probe] = [
                each.pid for each in psutil.Process().children() if "brokerlab probe" in str(each.cmdline())
            ]
            loaded = cores([(probe, ""), (broker, "brokerlab-jmx")], lambda: run_trial(fleet, point, "cost"))
            metrics = probes.series(time.time() - seconds, seconds)["broker"]
            if "produce_total_ms" not in metrics:
                sys.exit(f"The probe read no JMX, so its cost means nothing. {' '.join(probes.gaps())}")
            time.sleep(_SETTLING_SECONDS)
            watched = cores([(probe, ""), (broker, "")], lambda: time.sleep(seconds))
        [alone] = cores([(broker, "")], lambda: time.sleep(seconds))
    costs = sum(loaded), watched[0] + max(watched[1] - alone, 0)
    print(f"{len(metrics)} metrics, each second; {seconds:g} s for each figure, as a share of one core")
    print(f"under load: {costs[0]:.2%} (probe {loaded[0]:.2%}, reader's thread {loaded[1]:.2%})")
    print(f"idle: {costs[1]:.2%} (probe {watched[0]:.2%}, broker {watched[1]:.2%}, {alone:.2%} unwatched)")
    return int(max(costs) >= TARGET)


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1]) if len(sys.argv) > 1 else 30))
