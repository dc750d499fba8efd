"""What the journal keeps of a plan that is being applied: enough to go on, or to tidy up, from anywhere."""

from typing import Literal

from pydantic import BaseModel

from brokerlab.formatting import count
from brokerlab.kafka.safety import listed
from brokerlab.kafka.view import Node
from brokerlab.rebalance.cleaning import Paused, restarts_needed
from brokerlab.rebalance.plan import Plan, Step
from brokerlab.rebalance.snapshot import Place

KIND = "rebalance"

Values = dict[str, str | None]  # by key; None where the broker or topic has no value of its own


class Pace(BaseModel):
    """How far a batch will fill its disks, and may. A cancel is seldom given the same variables."""

    throttle: float
    min_free: float
    writes: dict[str, float] = {}  # by partition
    mounts: dict[str, str] = {}  # by BROKER:LOG_DIRECTORY, where several share a filesystem

    def mount(self, place: Place) -> str:
        return self.mounts.get(str(place), str(place))


class Record(BaseModel):
    id: str
    file: str
    plan: Plan  # with only the proposals that the user accepted
    nodes: list[Node] = []
    state: Literal["going", "stopped", "cancelled", "done"] = "going"
    reason: str = ""
    # These are indexes into `steps`.
    begun: list[int] = []
    finished: list[int] = []
    batch: list[int] = []  # those that Kafka may be working on
    # By "BROKER 1" or "TOPIC orders", the throttles as they were. `throttled` are those not yet put back.
    earlier: dict[str, Values] = {}
    throttled: list[str] = []
    # By mount, from the look that is taken before the first step.
    before: dict[str, float] = {}
    predicted: dict[str, float] = {}
    pace: Pace | None = None  # of the latest batch
    paused: list[Paused] = []  # by this rebalance or an earlier one

    @property
    def steps(self) -> list[Step]:
        return [*self.plan.steps, *(step for more in self.plan.more_partitions for step in more.steps)]

    @property
    def in_flight(self) -> list[Step]:
        steps = self.steps
        return [steps[number] for number in self.batch]

    @property
    def unfinished(self) -> bool:
        """Whether it has left anything on the cluster that must be seen to."""
        return self.state == "going" or bool(self.batch or self.throttled)

    def describe(self) -> str:
        how = {
            "going": "is unfinished: its playbook was ended, or is still running",
            "stopped": "has stopped",
            "cancelled": "was cancelled",
            "done": "is done",
        }[self.state]
        done = f"{len(self.finished)} of {count(len(self.steps), 'step')} done."
        lines = [f"Rebalance {self.id} {how}. {done}", self.reason]
        if self.batch:
            what = "It left these in mid-move" if self.state == "going" else "These are not wholly called off"
            lines.append(f"{what}: {listed(step.name for step in self.in_flight)}.")
        if self.throttled:
            lines.append(f"Its throttles are still set on: {listed(map(show_resource, self.throttled))}.")
        return "\n".join(filter(None, [*lines, *restarts_needed(self.paused, self.nodes)]))


def show_resource(resource: str) -> str:
    kind, name = resource.split(" ", 1)
    return f"{kind.lower()} {name}"
