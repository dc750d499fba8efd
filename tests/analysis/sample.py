"""One run with something of everything that a report can show."""

from brokerlab.results.model import SearchStep
from brokerlab.suite.model import Point
from tests.support import runs


def everything(path):
    points, found = [], []

    def add(members, rates, **fields):
        points.extend(members)
        for point, rate in zip(members, rates, strict=False):
            seen = runs.every_metric(rate) if len(points) < 5 else runs.metrics(broker_cpu_cores=3.7)
            found.extend(
                runs.trials(point, rate, **{"seen": seen, "p50_ms": 1e6 / rate, "noise": 0.02} | fields)
            )

    sizes = [16384, 65536, 262144, 1048576]
    add(runs.sweep("batch", "producer.batch.size", sizes), [80_000, 140_000, 210_000, 212_000])
    add(runs.sweep("acks", "producer.acks", ["0", "1", "all"]), [260_000, 200_000, 120_000])
    add(runs.sweep("linger", "producer.linger.ms", [0, 5], rate=30_000), [30_000] * 2)
    for codec, rates in {"none": [9e5, 3e5, 4e4], "lz4": [9.9e5, 5e5, 7e4]}.items():
        fixed = {"varied": {"producer.compression.type": codec}, "producer": {"compression.type": codec}}
        members = runs.sweep("size", "record_size", [100, 1024, 10240], **fixed)
        add(members, list(map(int, rates)), compression_ratio=2.0 if codec == "lz4" else 1.0)

    replicas = runs.sweep("replicas", "replication_factor", [1, 3, 5])
    replicas[2] = replicas[2].model_copy(update={"skipped": "5 replicas need 5 brokers, and there are 3."})
    add(replicas, [300_000])
    found.append(runs.trial(replicas[1], status="failed", reason="broker-2 stopped answering."))

    steps = runs.sweep(
        "ramp",
        "rate",
        [10_000, 50_000, 100_000],
        ramp=True,
        mode="end_to_end",
        consumers=1,
        slo={"p99": 0.05},
    )
    points.extend(steps)
    found += runs.trials(steps[0], 10_000) + runs.trials(steps[1], 50_000, p50_ms=40.0)
    found.append(runs.trial(steps[2], status="skipped", reason="An earlier step broke the bound."))

    probes = [
        SearchStep(value=200_000, records_per_s=171_000, held=False, why="it fell behind"),
        SearchStep(value=150_000, records_per_s=150_000, held=True, why="p99 was 27 ms", confirming=True),
    ]
    searched = Point(id="search/1", sweep="search", rate="search", slo={"p99": 0.05}, driver="wire")
    add([searched], [150_000], search=probes)

    baselines = runs.baselines()
    baselines[3].value = 90.0
    return runs.write(path, points, found, baselines=baselines, notes=["The run was resumed once."])
