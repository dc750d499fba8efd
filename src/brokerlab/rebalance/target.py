"""What applying a plan needs of the world, and how moves stand at one moment."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol

from brokerlab.inputs.units import show_size
from brokerlab.kafka.admin import Admin, LogDir, Name
from brokerlab.kafka.view import Node, Partition, View
from brokerlab.rebalance.cleaning import Cleaner
from brokerlab.rebalance.plan import Step
from brokerlab.rebalance.record import Record
from brokerlab.rebalance.snapshot import Place, Snapshot

PROGRESS_SECONDS = 15.0


class Controls(Protocol):
    """A `production.cluster.Cluster`, or a simulated one."""

    nodes: list[Node]

    def view(self) -> View: ...
    def elect(self, partitions: Sequence[Partition]) -> None: ...
    def now(self) -> float: ...
    def sleep(self, seconds: float) -> None: ...


@dataclass(frozen=True)
class RebalanceTarget:
    cluster: Controls
    admin: Admin
    observe: Callable[[float], Snapshot]
    save: Callable[[Record], None]
    say: Callable[[str], None]
    cleaners: Mapping[int, Cleaner] = field(default_factory=dict)  # by broker

    def cleaner(self, broker: int) -> Cleaner:
        return self.cleaners.get(broker, Cleaner())

    def look(self) -> "Look":
        return Look(self.cluster.view(), self.admin.log_dirs())

    def pause(self, began: float) -> None:
        """Between two looks: the longer the wait has been, the longer."""
        self.cluster.sleep(min(10.0, 1 + (self.cluster.now() - began) / 20))


@dataclass
class Copies:
    """A partition's logs, by broker, with their sizes."""

    current: dict[int, tuple[str, int]] = field(default_factory=dict)
    future: dict[int, tuple[str, int]] = field(default_factory=dict)  # growing in another directory

    @property
    def size(self) -> int:
        return max((size for _, size in self.current.values()), default=0)

    def holds(self, place: Place) -> bool:
        return place.broker in self.current and self.current[place.broker][0] == place.log_dir

    def copied_to(self, place: Place) -> int | None:
        """None if no copy has been begun there."""
        logs = (self.current.get(place.broker), self.future.get(place.broker))
        return next((size for path, size in filter(None, logs) if path == place.log_dir), None)

    def left_for(self, place: Place) -> int:
        """A directory move copies the broker's own log, which may be larger or smaller than its peers'."""
        moves = place.broker in self.current and not self.holds(place)
        whole = self.current[place.broker][1] if moves else self.size
        return max(0, whole - (self.copied_to(place) or 0))


@dataclass
class Look:
    view: View
    log_dirs: list[LogDir]

    @cached_property
    def partitions(self) -> dict[Name, Partition]:
        return {(each.topic, each.partition): each for each in self.view.partitions}

    @cached_property
    def _copies(self) -> dict[Name, Copies]:
        found: dict[Name, Copies] = {}
        for log_dir in self.log_dirs:
            for replica in log_dir.replicas:
                own = found.setdefault((replica.topic, replica.partition), Copies())
                (own.future if replica.future else own.current)[log_dir.node_id] = (
                    log_dir.path,
                    replica.bytes,
                )
        return found

    def copies(self, step: Step) -> Copies:
        return self._copies.get(step.key, Copies())

    def directory_moves(self, step: Step) -> list[Place]:
        """The places that it has yet to reach on brokers that hold the partition elsewhere."""
        copies = self.copies(step)
        return [place for place in step.copies if place.broker in copies.current and not copies.holds(place)]

    def is_in_sync(self, step: Step, broker: int) -> bool:
        return step.key in self.partitions and broker in self.partitions[step.key].isr

    def has_arrived(self, step: Step) -> bool:
        """All is in place and in sync, though the leader may be yet to change."""
        now, copies = self.partitions.get(step.key), self.copies(step)
        if now is None or now.replicas != step.new_brokers or set(now.isr) != set(now.replicas):
            return False
        return step.name not in self.view.moving and not copies.future and all(map(copies.holds, step.after))

    def is_done(self, step: Step) -> bool:
        return self.has_arrived(step) and not (
            step.elect and self.partitions[step.key].leader != step.after[0].broker
        )

    def bytes_left(self, step: Step) -> int:
        copies = self.copies(step)
        return sum(max(0, copies.size - (copies.copied_to(place) or 0)) for place in step.copies)

    def describe(self, step: Step) -> str:
        if self.is_done(step):
            return f"{step.name} has arrived."
        copies, parts = self.copies(step), []
        for place in step.copies:
            size = copies.copied_to(place)
            if place.broker not in self.view.brokers:
                parts.append(f"broker {place.broker} does not answer")
                continue
            what = "a -future replica" if place.broker in copies.future else "a replica"
            parts.append(
                f"no copy is seen in {place}"
                if size is None
                else f"{what} in {place} has {show_size(size)} of {show_size(copies.size)}"
            )
        return f"{step.name}: {'; '.join(parts) or 'its leader has not changed'}."


def without(view: View, steps: Sequence[Step]) -> View:
    """The view less the disturbance that these steps are meant to cause, for judging health."""
    joining = {step.key: step.joining for step in steps}
    names = {step.name for step in steps}
    partitions = [
        replace(each, replicas=tuple(broker for broker in each.replicas if broker not in own))
        if (own := joining.get((each.topic, each.partition)))
        else each
        for each in view.partitions
    ]
    return replace(view, partitions=partitions, moving=tuple(n for n in view.moving if n not in names))
