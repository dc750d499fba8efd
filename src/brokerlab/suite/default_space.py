"""What `optimize` changes if the suite has no `space`. No key here can lose data or refuse a client."""

from collections.abc import Iterator

from brokerlab.suite import mix, rates
from brokerlab.suite.keys import WORKLOADS, Layer
from brokerlab.suite.model import Goal, Point
from brokerlab.suite.shape import LIMITING_KEYS, Shape

# Each key with its values, as they would be typed. A key that cannot be changed is left out later.
Keys = Iterator[tuple[str, list[str]]]

MOST_KEYS = 12
# Each application's clients are a change of their own in production, and a key of their own in the search.
_MOST_WORKLOADS = 2
_LINGER_MS = (0, 1, 2, 5, 10, 20, 50, 100)
_LARGEST_BATCH = 512 * 1024
_BUFFERS = ["512KiB", "2MiB"]


def default_space(goal: Goal, base: Point, typed: Layer, shape: Shape) -> Keys:
    """The keys that are likeliest to matter come first. `typed` is the base as the suite has it."""
    # The brokers' limit on a batch may come from the lab's profile.
    clients = list(
        _of_clients(goal, mix.changed(base, broker=(shape.broker_settings or {}) | base.broker), typed)
    )
    first = [each for each in clients if each[0].endswith((".batch.size", ".linger.ms", ".compression.type"))]
    yield from first
    yield from _of_threads(base, shape)
    yield from (each for each in clients if each not in first and ".fetch." in each[0])
    yield from _of_restarts(goal, base, shape)
    yield from (each for each in clients if each not in first and ".fetch." not in each[0])


def _of_clients(goal: Goal, base: Point, typed: Layer) -> Keys:
    if not base.workloads:
        yield from _of_load(goal, base, [base])
        return
    real = {name: load for name, load in base.workloads.items() if load.driver != "wire"}
    keys = {name: dict(_of_load(goal, load, [load])) for name, load in real.items()}
    # For latency, those with a bound are the ones that are judged.
    ranked = sorted(real, key=lambda name: (goal == "latency" and not real[name].slo, -_traffic(real[name])))
    for key in dict.fromkeys(key for own in keys.values() for key in own):
        users = [name for name in ranked if key in keys[name]]
        # The mix's default does not reach a workload that has its own value.
        if len(real) == len(base.workloads) and not any(f"{WORKLOADS}.{n}.{key}" in typed for n in users):
            yield key, dict(_of_load(goal, real[users[0]], [real[name] for name in users]))[key]
        else:
            yield from ((f"{WORKLOADS}.{name}.{key}", keys[name][key]) for name in users[:_MOST_WORKLOADS])


def _traffic(load: Point) -> float:
    """Bytes a second, which for a load at full speed is more than any other's."""
    if isinstance(load.rate, str):
        return float("inf")
    return load.rate * rates.mean_times(load) * load.record_size


def _of_load(goal: Goal, load: Point, reached: list[Point]) -> Keys:
    """`reached` are all the loads that would get these values, whose limits they must keep."""
    if load.driver == "wire":
        return
    is_java = load.driver != "librdkafka"
    if load.mode != "consume":
        largest = min(_LARGEST_BATCH, *map(_largest_batch, reached))
        yield "producer.batch.size", [f"{min(16 * 1024, largest)}..{largest}"]
        bounds = [bound * 1000 for each in reached for bound in each.slo.values()]
        longest = min([20 if goal == "latency" else _LINGER_MS[-1], *(bound / 2 for bound in bounds)])
        yield "producer.linger.ms", [str(each) for each in _LINGER_MS if each <= longest]
        if is_java:
            yield "producer.compression.type", ["none", "lz4", "zstd"]
            yield "producer.send.buffer.bytes", _BUFFERS
    if load.mode != "produce":
        yield "consumer.fetch.min.bytes", ["1", "1KiB", "16KiB", "128KiB"]
        wait = "fetch.max.wait.ms" if is_java else "fetch.wait.max.ms"
        if goal == "throughput":
            yield "consumer.max.partition.fetch.bytes", ["256KiB", "1MiB", "4MiB"]
        else:
            yield f"consumer.{wait}", ["5", "20", "100", "500"]
        if is_java and goal == "throughput":
            yield "consumer.receive.buffer.bytes", _BUFFERS


def _largest_batch(load: Point) -> int:
    """A larger one would be refused, and then split and sent again."""
    of_brokers = load.broker.get("message.max.bytes", LIMITING_KEYS["message.max.bytes"])
    limit = load.topic.get("max.message.bytes", of_brokers)
    return int(limit) if limit.isdigit() else _LARGEST_BATCH


def _replicates(base: Point) -> bool:
    return any(load.replication_factor > 1 and load.mode != "consume" for load in mix.parts(base))


def _of_threads(base: Point, shape: Shape) -> Keys:
    yield "broker.num.network.threads", [f"1..{max(4, shape.cores)}"]
    yield "broker.num.io.threads", [f"2..{max(8, 2 * shape.cores)}"]
    if _replicates(base):
        yield "broker.num.replica.fetchers", [f"1..{min(8, max(2, shape.cores))}"]


def _of_restarts(goal: Goal, base: Point, shape: Shape) -> Keys:
    """Three at most, since each change costs a restart and a new settling."""
    if shape.kind == "local":
        return  # its brokers share one machine, and talk over loopback
    if goal == "throughput":
        key = "replica.socket.receive.buffer.bytes" if _replicates(base) else "socket.receive.buffer.bytes"
        yield f"broker.{key}", _BUFFERS
    else:
        yield "jvm.MaxGCPauseMillis", ["10", "20", "50", "200"]
    if base.mode != "consume" and goal != "cpu":
        yield "kernel.vm.dirty_background_ratio", ["1", "2", "5", "10"]
    if base.cache == "cold":
        yield "disk.read_ahead_kb", ["128", "1024", "8192"]
