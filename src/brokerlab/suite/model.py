"""A resolved suite: sizes in bytes, times in seconds, Kafka's keys as strings."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Mode = Literal["produce", "consume", "end_to_end"]
Driver = Literal["java", "wire", "stock", "librdkafka", "log4j", "log4j2-sync", "log4j2-async"]
Keys = Literal["none", "round_robin", "random", "skewed"]
Scalar = str | int | float | bool | None
BASE = "base"  # stands for the base among the ids of points, which all have a slash

FEWEST_REPEATS = 3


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

    mode: Mode = "produce"
    driver: Driver = "java"
    topics: int = 1
    partitions: int = 6  # of each topic
    replication_factor: int = 3

    record_size: int = 1024
    # The share of each payload that a codec can remove: 0 is random bytes, 0.5 compresses about 2 to 1.
    compressibility: float = 0.5
    payload_file: str | None = None
    keys: Keys = "none"
    key_count: int = 10_000

    # Over all load hosts. `search` adds producers until the total stops rising.
    producers: int | Literal["search"] = 1
    threads: int = 1  # that share each producer
    consumers: int = 0  # in each group, over all load hosts
    consumer_groups: int = 1
    assignment: Literal["group", "assigned"] = "group"
    # Bytes written before the trial: what `consume` reads, or what `end_to_end` drains while producing.
    backlog: int = 0
    cache: Literal["warm", "cold"] = "warm"

    rate: float | Literal["max", "search"] = "max"  # records per second in total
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

    # Laid over the cluster's profile (or over `profile`, if set), section by section. "unset" removes a key.
    profile: str | None = None
    broker: dict[str, str] = {}
    jvm: dict[str, str] = {}
    kernel: dict[str, str] = {}
    disk: dict[str, str] = {}
    zookeeper: dict[str, str] = {}


def uses_kafka(point: Point) -> bool:
    """The logging drivers write to a file."""
    return not point.driver.startswith("log4j")


def holders(point: Point, brokers: int) -> int:
    """How many brokers hold a replica of the point's topics."""
    return min(brokers, point.topics * point.partitions * point.replication_factor)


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
