"""The contents of run.json and trials.jsonl. What a driver cannot measure is None."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel

from brokerlab.lab.cluster import Cluster
from brokerlab.suite.model import Dimension, Suite

FORMAT_VERSION = 1


class Flow(BaseModel):
    """Records that went one way in the measured window, summed over the load hosts.

    At a set rate, those that were due in it, over the time that they took: see trials/pacing.py.
    """

    records: int
    bytes: int  # of values, before compression
    seconds: float
    per_second: list[int] = []  # records in each whole second of the window
    total_records: int | None = None  # with warm-up and drain


class Latency(BaseModel):
    """Latencies in the measured window."""

    # `due`: from when each record was due at the set rate. `send`: from the call, so mostly time in a buffer.
    origin: Literal["due", "send"]
    # One for each agent: HdrHistogram's compressed V2 encoding, in base64, of microseconds.
    histograms: list[str] = []
    # For a tool that prints its own percentiles, such as {"p50": 1.0, "max": 9.0}. They cannot be merged.
    reported_ms: dict[str, float] = {}
    # How far the load hosts' clocks may be apart after correction; 0 when one clock timed both ends.
    clock_error_us: float = 0.0


class Pause(BaseModel):
    """A time for which a load generator's whole JVM stood still."""

    start: float  # seconds into the window
    seconds: float


class Generator(BaseModel):
    """What making the load cost one load host, in the measured window."""

    host: str
    cpu_seconds: float
    cores: int
    # The share of the window for which the busiest thread was on a CPU.
    busiest_thread: float | None = None
    gc_seconds: float | None = None
    heap_bytes: int | None = None
    rss_bytes: int | None = None
    compiler_seconds: float | None = None  # in the JIT compiler
    pauses: list[Pause] | None = None  # the longest; None if the driver cannot see them


class Transactions(BaseModel):
    """A trial's transactions, with warm-up and drain.

    The produced flow counts aborted records too, since the log holds them. Latencies are of committed ones.
    """

    committed: int
    aborted: int
    aborted_records: int
    markers: int  # offsets that commits and aborts took in the logs


class Cleaning(BaseModel):
    """What the log cleaner did to a trial's compacted topics."""

    # Whether it compacted one of them within the window; None if that could not be seen.
    ran: bool | None = None
    kept_bytes: int | None = None  # in one replica of each partition, at the window's end


class Measurement(BaseModel):
    """What the agents saw in one trial: of one workload, or the total of `workloads`."""

    window_start: float  # Unix time on the control machine
    window_seconds: float
    load_seconds: float  # under load in all: fill, warm-up, window and drain
    offered_rate: float | None = None  # with a rate pattern, its mean over the window
    producers: int = 0
    produced: Flow | None = None
    consumed: Flow | None = None
    produce_latency: Latency | None = None
    end_to_end_latency: Latency | None = None
    errors: int = 0
    error_kinds: dict[str, int] = {}
    unsent: int = 0  # due in the window, and never sent
    # How far the topics' end offsets grew; `produced.total_records` is checked against it.
    log_records: int | None = None
    compression_ratio: float | None = None  # bytes before compression over bytes after
    join_seconds: float | None = None
    lag: list[int] = []  # records produced and not yet consumed, each second, in the slowest group
    drain_seconds: float | None = None  # until the consumers had caught up with the backlog
    generators: list[Generator] = []
    # The client and topic settings in force, by section: producer, consumer, topic, client_jvm.
    settings: dict[str, dict[str, str]] = {}
    notes: list[str] = []  # sentences to show beside the figure
    # Why the brokers and generators had not settled on this work when it was measured.
    unsettled: str | None = None
    # The p99 in ms of the records due in each second, end to end if that was measured. It is kept for
    # workloads, and for loads that change within the window.
    p99_per_second: list[float | None] = []
    transactions: Transactions | None = None
    cleaning: Cleaning | None = None
    # Records that a group was given again, with warm-up and drain. A share group's are not in `consumed`.
    redelivered: int | None = None
    consumer_restarts: list[float] = []  # seconds into the window
    load_factor: float | None = None  # what a search for it found
    workloads: dict[str, "Measurement"] = {}


class SearchStep(BaseModel):
    """One probe of a search for a rate, a load factor or a number of producers."""

    value: float
    records_per_s: float
    held: bool
    why: str
    confirming: bool = False
    broken: list[str] = []  # the workloads that did not hold


class Trial(BaseModel):
    """A line of trials.jsonl. For a search, `measurement` is the hold that confirmed the answer."""

    point: str
    repeat: int
    stage: int = 0
    started: datetime
    ended: datetime
    status: Literal["ok", "failed", "skipped"]
    reason: str | None = None
    measurement: Measurement | None = None
    search: list[SearchStep] = []
    # By host, then by metric: a value for each second of the window.
    metrics: dict[str, dict[str, list[float | None]]] = {}
    # The broker settings that this trial varied, as each broker read them back.
    in_force: dict[str, dict[str, str | None]] = {}
    # If `optimize` ended it as hopeless, which makes it `skipped`: its records a second until then.
    ended_early_at: float | None = None


class Baseline(BaseModel):
    """One figure from dd, hdparm, fio, iperf3 or a round trip."""

    host: str
    tool: str
    # Such as write, read, cached_read, random_read, random_write, fsync_p99, throughput or round_trip.
    test: str
    target: str  # a data directory, or the other host
    value: float | None
    unit: Literal["MB/s", "IOPS", "ms"]
    note: str = ""  # the method's limits, or why there is no value


class Settling(BaseModel):
    """One wait for the brokers and generators to settle, before trials were recorded."""

    seconds: float
    unsettled: str | None = None  # why it ended before they had


class Spending(BaseModel):
    """One spell of unrecorded load to spend the hosts' burst credits."""

    seconds: float
    unspent: str | None = None  # why it ended while the load still ran on credits
    # What came down to its sustained limit, such as "the disk of broker1". None if the load reached none.
    reached: str | None = None


class Stage(BaseModel):
    """One visit to a set of host settings, with the trials to run there in their shuffled order."""

    overrides: dict[str, Any] = {}
    trials: list[tuple[str, int]]  # point, repeat
    # By host, then by section, as read back when the stage began.
    settings: dict[str, dict[str, dict[str, Any]]] = {}
    settling: list[Settling] = []
    spending: list[Spending] = []


# `prune` tests whether a change is needed. `confirm` sets the finalist against the start.
Phase = Literal["explore", "prune", "confirm"]


class Step(BaseModel):
    """A trial that `optimize` asked for. It is written down before it runs."""

    point: str
    repeat: int
    phase: Phase
    changes: dict[str, str]  # the keys that are not at their starting values
    hopeless_below: float | None = None
    restart_seconds: float = 0.0  # spent on a restart and on settling just before it


class Search(BaseModel):
    """How far a suite's `optimize` has come.

    Its points are in the run's suite: exploratory ones in the sweep `search`, and then the start and the
    finalist in the sweep `confirm`.
    """

    space: list[Dimension]  # each with its `start`
    # The estimates that the search began with. A restart includes the settling after it.
    trial_seconds: float = 0.0
    restart_seconds: float = 0.0
    steps: list[Step] = []
    finished: bool = False


class Run(BaseModel):
    """run.json."""

    format_version: int = FORMAT_VERSION
    id: str
    status: Literal["running", "complete", "failed", "interrupted"]
    reason: str | None = None
    started: datetime
    ended: datetime | None = None
    suite: Suite
    profile: str | None = None  # lab_profile: a shipped name, or an absolute path
    # What the suite was expanded for; None until the cluster has been asked.
    shape: dict[str, Any] | None = None
    # The SHA-256 of each payload file, by its path. Older runs have none.
    payload_hashes: dict[str, str] = {}
    seed: int = 0
    stages: list[Stage] = []
    search: Search | None = None
    versions: dict[str, str] = {}
    cluster: Cluster | None = None  # None if the run ended before the cluster was up
    baselines: list[Baseline] = []
    prices: dict[str, Any] | None = None
    # Whether a rate that fell and stayed down is given as it was after the fall. Older runs keep their means.
    reports_falls: bool = False
    # How much of the suite's `spend_credits` has been used, since the run began or was last resumed.
    spending_seconds: float = 0.0
    # Sentences about the whole run, such as that it was resumed on a new deployment.
    notes: list[str] = []
