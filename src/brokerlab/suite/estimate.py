"""How long a suite takes, and how much it writes and sends. These are guesses for planning, never results."""

from dataclasses import dataclass

from brokerlab.suite.model import Point, Suite
from brokerlab.suite.shape import Shape
from brokerlab.trials import probes
from brokerlab.trials.schedule import count_stages

# What each broker is taken to write or read at `rate: max`, replicas included.
ASSUMED_BYTES_PER_S = 200_000_000
# Small records run out of CPU before they run out of bytes.
ASSUMED_RECORDS_PER_S = 1_000_000

_BETWEEN_TRIALS_S = 1.5
_GROUP_JOIN_S = 1.0
_RESTART_S = 20.0
_USUAL_PROBES = 6


@dataclass(frozen=True)
class Estimate:
    """The trials of the points that are not skipped, with every repeat. Deployment is not counted."""

    points: int
    trials: int
    stages: int
    seconds: float
    disk_bytes: int  # the most that one trial leaves on one broker, were nothing deleted
    produced_bytes: int  # from the load hosts to the brokers, before compression
    consumed_bytes: int  # from the brokers to the load hosts
    replicated_bytes: int  # between brokers

    @property
    def network_bytes(self) -> int:
        """All traffic."""
        return self.produced_bytes + self.consumed_bytes + self.replicated_bytes


def estimate(suite: Suite, shape: Shape) -> Estimate:
    """The work in `suite`."""
    points = [point for point in suite.points if not point.skipped]
    stages = count_stages(suite, shape.kafka_version)
    seconds = max(0, stages - 1) * shape.brokers * _RESTART_S
    disk = produced = consumed = replicated = 0.0
    for point in points:
        for run in _runs(point):
            run_seconds, written = _work(run, shape)
            seconds += point.repeats * run_seconds
            if point.driver.startswith("log4j"):
                continue
            disk = max(disk, written * point.replication_factor / _brokers_used(point, shape))
            produced += point.repeats * written
            replicated += point.repeats * written * (point.replication_factor - 1)
            consumed += point.repeats * written * (point.consumer_groups if point.consumers else 0)
    trials = sum(point.repeats for point in points)
    return Estimate(len(points), trials, stages, seconds, *map(round, (disk, produced, consumed, replicated)))


def _runs(point: Point) -> list[Point]:
    """The timed runs that make up one trial."""
    if "search" not in (point.rate, point.producers):
        return [point]
    probe = probes.probe(point)
    return [*[probe] * _USUAL_PROBES, probes.hold(probe)]


def _brokers_used(point: Point, shape: Shape) -> int:
    return min(shape.brokers, point.topics * point.partitions * point.replication_factor)


def _work(point: Point, shape: Shape) -> tuple[float, float]:
    """The seconds that one run takes, and the bytes that it produces."""
    fastest = ASSUMED_BYTES_PER_S * _brokers_used(point, shape) / point.replication_factor
    fastest = min(fastest, ASSUMED_RECORDS_PER_S * shape.load_hosts * point.record_size)
    seconds = _BETWEEN_TRIALS_S + (_GROUP_JOIN_S if point.consumers else 0) + point.backlog / fastest
    speed = fastest if isinstance(point.rate, str) else point.rate * point.record_size
    if point.mode == "consume":
        reading = min(point.duration or float("inf"), point.backlog / min(speed, fastest))
        return seconds + point.warmup + reading, point.backlog
    loaded = point.warmup + (point.duration or (point.records or 0) * point.record_size / min(speed, fastest))
    # A rate that was set is taken at its word, however far above the assumed ceiling.
    written = (
        speed * loaded if point.duration else speed * point.warmup + (point.records or 0) * point.record_size
    )
    return seconds + loaded, point.backlog + written
