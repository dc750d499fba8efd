"""A resolved suite: sizes in bytes, times in seconds, Kafka's keys as strings."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Mode = Literal["produce", "consume", "end_to_end"]
Driver = Literal["java", "wire", "stock", "librdkafka", "log4j", "log4j2-sync", "log4j2-async"]
Keys = Literal["none", "round_robin", "random", "skewed"]
Scalar = str | int | float | bool | None
BASE = "base"  # stands for the base among the ids of points, which all have a slash

FEWEST_REPEATS = 3


class RateStep(BaseModel):
    """A part of a rate pattern: for `seconds`, `times` the set rate."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    seconds: float
    times: float


class Point(BaseModel):
    """One set of settings to measure. These defaults are the defaults of a suite's keys."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    id: str = "base/1"
    sweep: str = "base"
    varied: dict[str, Scalar] = {}
    # Why this cluster cannot hold the point; such a point is listed and never run.
    skipped: str | None = None
    # A step of a ramp: steps run in order, and stop at the first that breaks `slo` or lets lag grow.
    ramp: bool = False
    # Tried by `optimize` on its way. Its trials may have been picked for being lucky, so they are never
    # pooled with another point's, and its verdict does not count.
    exploratory: bool = False

    mode: Mode = "produce"
    driver: Driver = "java"
    topics: int = 1
    partitions: int = 6  # of each topic
    replication_factor: int = 3

    record_size: int = 1024
    # The share of each payload that a codec can remove: 0 is random bytes, 0.5 compresses about 2 to 1.
    compressibility: float = 0.5
    payload_file: str | None = None
    payload: Literal["synthetic", "json"] = "synthetic"
    # Each size with its share of the records. The shares add up to 1, and `record_size` is the mean.
    record_sizes: dict[int, float] = {}
    headers: dict[str, int] = {}  # each header's name, and the size of its value
    keys: Keys = "none"
    key_count: int = 10_000

    # Over all load hosts. `search` adds producers until the total stops rising.
    producers: int | Literal["search"] = 1
    threads: int = 1  # that share each producer
    consumers: int = 0  # in each group, over all load hosts
    consumer_groups: int = 1
    assignment: Literal["group", "assigned", "share"] = "group"
    # Bytes written before the trial: what `consume` reads, or what `end_to_end` drains while producing.
    backlog: int = 0
    cache: Literal["warm", "cold"] = "warm"
    processing_time: float = 0.0  # that a consumer spends on each record
    consumer_delay: float = 0.0  # the consumers read nothing until so long after the window opens
    # So often, from the window's opening, one consumer of each group stops. They take turns.
    consumer_restart_every: float | None = None
    consumer_downtime: float = 0.0  # until a consumer that stopped starts again
    fetch_from: Literal["leader", "zone"] = "leader"  # `zone` sets client.rack to the load host's zone

    transaction_records: int | None = None  # in each transaction; None for no transactions
    abort_share: float = 0.0  # of the transactions

    rate: float | Literal["max", "search"] = "max"  # records per second in total
    # Starts when the window opens, and repeats. The warm-up runs at the first step's rate.
    rate_pattern: tuple[RateStep, ...] = ()
    arrivals: Literal["even", "poisson"] = "even"
    # A number has been multiplied into `rate` already. With `search`, `rate` is that at a factor of 1.
    load_factor: float | Literal["search"] = 1.0
    slo: dict[str, float] = {}  # such as {"p99": 0.05}
    warmup: float = 5.0
    duration: float | None = 20.0  # None when `records` sizes the trial
    records: int | None = None
    repeats: int = 3
    # Stop short of `repeats` once the interval's half-width is within this share of the mean.
    precision: float | None = None

    producer: dict[str, str] = {}
    consumer: dict[str, str] = {}
    topic: dict[str, str] = {}
    # {"heap": bytes, "flags": flags joined by spaces, any other key K: -XX:K=value}
    client_jvm: dict[str, str] = {}
    client_version: str | None = None  # of the Java client; None for the agent's own

    # Laid over the cluster's profile (or over `profile`, if set), section by section. "unset" removes a key.
    profile: str | None = None
    broker: dict[str, str] = {}
    jvm: dict[str, str] = {}
    kernel: dict[str, str] = {}
    disk: dict[str, str] = {}
    zookeeper: dict[str, str] = {}
    kafka_version: str | None = None  # None for the lab's

    # Loads that run at once, each on topics of its own. Each is a whole point, with this one's id, times and
    # host settings. This point's own load is then their total, as `mix.combine` makes it.
    workloads: dict[str, "Point"] = {}


def uses_kafka(point: Point) -> bool:
    """The logging drivers write to a file."""
    return not point.driver.startswith("log4j")


def is_search(point: Point) -> bool:
    """Whether one trial is a series of runs that looks for a limit."""
    return "search" in (point.rate, point.producers, point.load_factor)


def is_compacted(point: Point) -> bool:
    return "compact" in point.topic.get("cleanup.policy", point.broker.get("log.cleanup.policy", ""))


def holders(point: Point, brokers: int) -> int:
    """How many brokers hold a replica of the point's topics."""
    return min(brokers, point.topics * point.partitions * point.replication_factor)


class Traffic(BaseModel):
    """One broker's means over a window, each second. What could not be seen is None."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    bytes_in: float | None = None  # from producers, after compression
    bytes_out: float | None = None  # to consumers
    records_in: float | None = None
    produce_requests: float | None = None
    fetch_requests: float | None = None  # from consumers
    cpu_cores: float | None = None  # used by the broker's process


class Captured(BaseModel):
    """The cluster whose traffic a suite's `base` copies, as `capture` saw it."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    taken: str  # when, for people to read
    window: float
    # The brokers that the twin is for. It has the same traffic for each broker as `production`.
    brokers: int
    kafka_version: str | None = None
    production: dict[str, Traffic]  # by broker


Goal = Literal["throughput", "latency", "cpu"]


class Dimension(BaseModel):
    """A key that `optimize` may change."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    key: str  # dotted, as under `vary`
    values: tuple[str, ...]  # as a suite would have them typed
    ordered: bool  # they rise in about equal steps, so that neighbours behave alike
    restart: bool  # a change needs a restart or a new settling
    start: int | None = None  # the place of the value in force; None while only the cluster can tell


class Optimize(BaseModel):
    """A suite's `optimize`. The budget is `trials` or `seconds`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    goal: Goal
    trials: int | None = None
    seconds: float | None = None
    space: tuple[Dimension, ...]
    is_default_space: bool = False  # the suite has no `space`, and this is the lab's choice


class Suite(BaseModel):
    """A suite, expanded for one cluster."""

    name: str
    description: str = ""
    # The suite's `base`, resolved: where each swept key starts from.
    base: Point | None = None
    points: list[Point]
    # Below 1, the suite was shrunk by `lab_scale`.
    scale: float = 1.0
    # By sweep, the `rate` that a ramp was planned for. Its steps above that only show the headroom.
    planned_rates: dict[str, float] = {}
    # By point id or BASE, the host settings whose value is this lab's alone, as they were typed: expressions,
    # and heaps that were scaled down. None in a run from before these were kept.
    typed: dict[str, dict[str, str]] | None = None
    captured: Captured | None = None
    # The most seconds of unrecorded load, over the whole run, to spend the hosts' burst credits.
    spend_credits: float = 0.0
    # With it, `points` is the start alone. A run replaces that with the points that it tries.
    optimize: Optimize | None = None
