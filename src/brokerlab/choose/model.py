"""The contents of choice.json."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, computed_field

FORMAT_VERSION = 1

# `cheapest` and `unsure` have a confirmed choice. With `unsure`, a cheaper one could not be ruled out.
Status = Literal[
    "planned", "running", "cheapest", "unsure", "unconfirmed", "none", "interrupted", "not_destroyed"
]
Basis = Literal["prices and limits", "extrapolated", "measured", "confirmed"]


class Size(BaseModel):
    """A candidate with so many brokers, and what a month of it costs."""

    brokers: int
    disks: str = ""  # of each broker
    variables: dict[str, Any] = {}
    machines_cost: float
    disks_cost: float = 0.0
    cross_zone_cost: float = 0.0
    cross_zone_bytes: float = 0.0

    @computed_field  # type: ignore[prop-decorator]
    @property
    def monthly_cost(self) -> float:
        return self.machines_cost + self.disks_cost + self.cross_zone_cost


class Job(BaseModel):
    """One lab to create, run and destroy."""

    model_config = ConfigDict(frozen=True)

    kind: Literal["optimize", "measure", "confirm"]
    candidate: str
    brokers: int
    # The clusters, by their brokers, whose load on each broker it tests.
    counts: tuple[int, ...] = ()


class Step(BaseModel):
    """Whether the lab's brokers carried what each survivor would in a cluster of `brokers`."""

    brokers: int
    status: Literal["met", "missed", "unsure"]
    load_factor: float = 1.0  # times the suite's load
    why: str = ""


class Attempt(BaseModel):
    """A job that was started."""

    job: Job
    run: str | None = None  # its folder, from that of choice.json. None if nothing was created.
    spent: float = 0.0  # its time at the lab's prices, and the estimate of its traffic
    failure: str | None = None  # why it gave no answer
    had_cluster: bool = True
    steps: list[Step] = []
    local_disk_bytes: int | None = None  # free on each broker
    cautions: list[str] = []


class Entry(BaseModel):
    """What became of a candidate."""

    name: str
    inventory: str
    place: str
    # `open`: it may be cheaper than the choice. `too_small`: no number of brokers that was allowed will do.
    outcome: Literal["chosen", "dearer", "open", "too_small"]
    basis: Basis
    least: Size | None  # the smallest that is not ruled out, so a lower bound on its cost
    enough: Size | None  # the smallest that is known to meet the bounds
    why: list[str]


class Workload(BaseModel):
    name: str
    records_per_s: float
    peak_records_per_s: float
    record_size: int
    replicas: int
    consumer_groups: int
    slo_ms: dict[str, float]
    retention_seconds: float | None  # None if no record is deleted for its age
    stored_bytes: float  # over all replicas


class Estimates(BaseModel):
    """Of what the search costs."""

    first_wins: float
    each_once: float  # if every candidate is measured, and the first confirmed
    at_most: float  # with every run that the search allows itself, and no spending limit


class Choice(BaseModel):
    format_version: int = FORMAT_VERSION
    status: Status
    started: datetime
    suite: str
    utilisation: float
    max_brokers: int
    workloads: list[Workload]
    currency: str
    prices: list[str]  # the date and source of each inventory's
    chosen: str | None = None  # a candidate's name
    confirmed: bool = False
    monthly_cost: float | None = None
    variables: dict[str, Any] = {}  # for the chosen one's inventory
    changes: dict[str, Any] | None = None  # what `optimize` found. None if it did not run, or failed.
    recommend: str | None = None  # the folder with its client and topic settings
    candidates: list[Entry]
    attempts: list[Attempt]
    spent: float
    spending_limit: float | None
    estimates: Estimates
    cautions: list[str]
