"""Running a build of OpenMessaging Benchmark as one of the load generators."""

import json
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from brokerlab.kafka import properties
from brokerlab.kafka.fleet import Fleet
from brokerlab.suite.model import Point
from brokerlab.tools.java import java

# As its bin/benchmark starts it.
_FLAGS = ("-server", "-Xms4G", "-Xmx4G", "-XX:+UseG1GC")
_START_SECONDS = 90


class Figures(NamedTuple):
    cpu_us: float  # of the generator's process, for each record
    records_per_s: float


def measure(build: Path, fleet: Fleet, point: Point, folder: Path) -> Figures:
    """It reports every 10 s and runs for whole minutes, so it is watched from outside and then killed."""
    (folder / "driver.yaml").write_text(json.dumps(_driver(point, fleet.launches[0].bootstrap)))
    (folder / "workload.yaml").write_text(json.dumps(_workload(point)))
    main = ["io.openmessaging.benchmark.Benchmark", "--drivers", "driver.yaml", "workload.yaml"]
    log = folder / "omb.log"
    with log.open("wb") as output:
        process = psutil.Popen(
            [str(java()), *_FLAGS, "-cp", _class_path(build.absolute()), *main],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )

    def sample() -> tuple[float, float, int]:
        records = sum(fleet.admin.end_offsets(fleet.admin.list_topics(), point.partitions))
        return time.monotonic(), sum(process.cpu_times()[:2]), records

    try:
        deadline = time.monotonic() + _START_SECONDS
        # It sends a record to see that the topic works, before the load begins.
        while sample()[2] < 100:
            if process.poll() is not None or time.monotonic() > deadline:
                raise SystemExit(f"OpenMessaging Benchmark did not start:\n{log.read_text()[-3000:]}")
            time.sleep(0.2)
        time.sleep(point.warmup)
        before = sample()
        time.sleep(point.duration or 0)
        seconds, cpu, records = (late - early for early, late in zip(before, sample(), strict=True))
    finally:
        if process.poll() is None:
            process.kill()
        process.wait()
        fleet.admin.delete_topics(fleet.admin.list_topics())
    return Figures(cpu / records * 1e6, records / seconds)


def _class_path(build: Path) -> str:
    if (build / "lib").is_dir():
        return f"{build}/lib/*"
    target = build / "benchmark-framework" / "target"
    if not (target / "classpath.txt").exists():
        raise SystemExit(
            f"--omb: {build} has neither lib/ nor {target}/classpath.txt. Build it with Maven first."
        )
    return f"{target / 'classes'}:{(target / 'classpath.txt').read_text().strip()}"


def _driver(point: Point, bootstrap: str) -> dict[str, object]:
    return {
        "name": "Kafka",
        "driverClass": "io.openmessaging.benchmark.driver.kafka.KafkaBenchmarkDriver",
        "replicationFactor": point.replication_factor,
        "topicConfig": properties.render(point.topic),
        "commonConfig": properties.render({"bootstrap.servers": bootstrap}),
        "producerConfig": properties.render(point.producer),
        "consumerConfig": "",
    }


def _workload(point: Point) -> dict[str, object]:
    return {
        "name": "generators",
        "topics": 1,
        "partitionsPerTopic": point.partitions,
        "keyDistributor": "NO_KEY",
        "messageSize": point.record_size,
        "useRandomizedPayloads": True,
        "randomBytesRatio": 1 - point.compressibility,
        "randomizedPayloadPoolSize": 1000,
        "subscriptionsPerTopic": 0,
        "consumerPerSubscription": 0,
        "producersPerTopic": 1,
        # Its own workloads say "as fast as possible" this way.
        "producerRate": 10_000_000,
        "consumerBacklogSizeGB": 0,
        "warmupDurationMinutes": 0,
        "testDurationMinutes": 60,
    }
