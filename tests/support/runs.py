"""Run folders with made-up figures, for testing what reads them."""

import csv
from datetime import UTC, datetime, timedelta
from functools import cache

import numpy as np
from hdrh.histogram import HdrHistogram

from brokerlab.analysis.results import analyse
from brokerlab.lab.cluster import Cluster, Hardware, Host
from brokerlab.probe.names import METRICS
from brokerlab.results.folder import RunFolder
from brokerlab.results.model import Baseline, Flow, Generator, Latency, Measurement, Run, Trial
from brokerlab.suite.model import Point, Suite

STARTED = datetime(2026, 1, 5, 9, 30, tzinfo=UTC)
SECONDS = 20
_TYPICAL = {"share": 0.3, "cores": 1.0, "bytes": 1e9, "bytes/s": 2e7, "1/s": 100.0, "ms": 0.2, "count": 1.0}


def encoded(counts, lowest=1, highest=3_600_000_000, digits=3):
    """A histogram, from pairs of a latency in microseconds and its count of records."""
    found = HdrHistogram(lowest, highest, digits)
    for value, count in counts:
        found.record_value(int(value), int(count))
    return found.encode().decode()


@cache
def histogram(p50_ms):
    """Log-normal, with a p99 of about four times the median."""
    spread = np.random.default_rng(0).lognormal(0, 0.6, 20_000) * p50_ms * 1000
    logs, counts = np.unique(np.round(np.log(spread), 2), return_counts=True)
    return encoded(zip(map(np.exp, logs), counts, strict=True))


def cluster(brokers=3, kind="hosts", zones=3, cores=4, **fields):
    def host(name, group, rack=None):
        hardware = Hardware(
            machine_id="one" if kind == "local" else name,
            cores=cores,
            memory_bytes=16 * 2**30,
            os="Debian 12",
        )
        settings = {"broker": {"num.io.threads": "8"}, "kernel": {"vm.dirty_ratio": "20"}} if rack else {}
        return Host(name=name, groups=[group], hardware=hardware, rack=rack, settings=settings)

    hosts = [host(f"broker-{n}", "kafka_broker", f"zone-{n % zones}") for n in range(1, brokers + 1)]
    fields = {"name": "lab", "kafka_version": "4.4.0", "metadata_mode": "kraft", "profile": "stock"} | fields
    return Cluster(kind=kind, bootstrap="", brokers=brokers, hosts=[*hosts, host("load-1", "load")], **fields)


def baselines(disk=200.0, network=1000.0, brokers=3):
    rows = []
    for n in range(1, brokers + 1):
        common = {"host": f"broker-{n}", "unit": "MB/s"}
        rows.append(Baseline(tool="dd", test="write", target="/data", value=disk, **common))
        rows.append(Baseline(tool="dd", test="read", target="/data", value=disk * 2, **common))
        if network:
            rows.append(Baseline(tool="iperf3", test="throughput", target="load-1", value=network, **common))
    return rows


def sweep(name, key, values, **fields):
    """Points that vary one key, such as `producer.batch.size`."""
    points = []
    for number, value in enumerate(values, start=1):
        section, _, inner = key.partition(".")
        setting = {section: {**fields.get(section, {}), inner: str(value)} if inner else value}
        varied = {**fields.get("varied", {}), key: value}
        identity = "/".join([name, *map(str, fields.get("varied", {}).values()), str(number)])
        points.append(Point(**fields | setting | {"id": identity, "sweep": name, "varied": varied}))
    return points


def window(seconds, **fields):
    """A measurement whose load lasted just as long as its window."""
    return Measurement(window_start=0, window_seconds=seconds, load_seconds=seconds, **fields)


def measurement(point, rate, p50_ms=5.0, **fields):
    records = round(rate * SECONDS)
    ripple = np.random.default_rng(records).normal(1, 0.03, SECONDS)
    flow = Flow(
        records=records,
        bytes=records * point.record_size,
        seconds=SECONDS,
        per_second=(ripple * rate).astype(int).tolist(),
    )
    origin = "send" if point.rate == "max" else "due"
    latency = Latency(origin=origin, histograms=[histogram(float(f"{p50_ms:.3g}"))])
    usual = {
        "produced": None if point.mode == "consume" else flow,
        "consumed": None if point.mode == "produce" else flow,
        "produce_latency": None if point.mode == "consume" else latency,
        "end_to_end_latency": latency if point.mode == "end_to_end" else None,
        "offered_rate": None if isinstance(point.rate, str) else point.rate,
        "generators": [Generator(host="load-1", cpu_seconds=SECONDS / 2, cores=4, busiest_thread=0.3)],
    }
    return Measurement(window_start=0, window_seconds=SECONDS, load_seconds=SECONDS + 5, **usual | fields)


def metrics(brokers=3, load=None, **values):
    """An unhurried cluster, but for the values given."""
    usual = {
        "cpu_cores": 4,
        "cpu_busy": 0.3,
        "broker_cpu_cores": 1.0,
        "broker_rss_bytes": 1.2e9,
        "disk_busy": 0.2,
    }
    hosts = {f"broker-{n}": usual | values for n in range(1, brokers + 1)}
    hosts["load-1"] = {"cpu_cores": 4, "cpu_busy": 0.2} | (load or {})
    return {host: {name: [value] * SECONDS for name, value in each.items()} for host, each in hosts.items()}


def every_metric(seed):
    """All that a real trial records, for three brokers and a load host."""
    random = np.random.default_rng(seed)
    return {
        host: {
            name: np.round(random.normal(1, 0.2, SECONDS) * _TYPICAL[metric.unit], 3).tolist()
            for name, metric in list(METRICS.items())[: 21 if host == "load-1" else None]
        }
        | {"cpu_cores": [4.0] * SECONDS}
        for host in ("broker-1", "broker-2", "broker-3", "load-1")
    }


def trial(point, repeat=0, rate=None, seen=None, status="ok", reason=None, search=(), **fields):
    return Trial(
        point=point.id,
        repeat=repeat,
        started=STARTED,
        ended=STARTED,
        status=status,
        reason=reason,
        measurement=measurement(point, rate, **fields) if status == "ok" else None,
        metrics=seen or {},
        search=list(search),
    )


def trials(point, rate, repeats=3, noise=0.01, p50_ms=5.0, **fields):
    """Repeats whose mean is exactly `rate`, evenly spread over `noise` either way."""
    shares = 1 + np.linspace(-noise, noise, repeats) if repeats > 1 else [1]
    steady = point.rate == rate
    return [
        trial(point, repeat, rate if steady else rate * share, p50_ms=p50_ms * share, **fields)
        for repeat, share in enumerate(shares)
    ]


def run(points, name="study", **fields):
    usual = {
        "id": "run-1",
        "suite": Suite(name=name, points=points),
        "status": "complete",
        "cluster": cluster(),
        "ended": STARTED + timedelta(minutes=9),
    }
    return Run(started=STARTED, **usual | fields)


def measured(point, found, **fields):
    """What the analysis makes of one point's trials."""
    return analyse(run([point], **fields), found).measured[0]


def write(path, points, found, **fields):
    folder = RunFolder(path)
    folder.write(run(points, **{"id": path.name} | fields))
    with (path / "trials.jsonl").open("w") as file:
        file.writelines(each.model_dump_json() + "\n" for each in found)
    return folder


def summary(path):
    """The rows of a run folder's summary.csv."""
    with (path / "summary.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))
