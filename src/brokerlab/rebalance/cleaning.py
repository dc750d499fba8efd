"""When Kafka forgets to resume the retention and compaction that it pauses for a directory move.

The log cleaner counts pauses, in memory. A move adds one and takes one away when it ends. These leave one
over, until the broker restarts:

- before 4.2, cancelling the move or sending it to another directory (KAFKA-19458);
- before 3.8, a new leader or list of replicas during the move (KAFKA-16709).

With log.cleaner.enable=false there is no cleaner, and nothing is paused.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from brokerlab.kafka.safety import listed
from brokerlab.kafka.view import Node, View

Cause = Literal["cancel", "leader"]
_FIXED_IN: dict[Cause, tuple[int, int]] = {"cancel": (4, 2), "leader": (3, 8)}
_EXPLAINED: dict[Cause, str] = {
    "cancel": "Kafka before 4.2 does not resume them after a cancelled directory move (KAFKA-19458).",
    "leader": "Kafka before 3.8 does not resume them after a leader change in mid-move (KAFKA-16709).",
}


@dataclass(frozen=True)
class Cleaner:
    """A broker's log cleaner. One of which nothing is known is taken to have both faults."""

    version: str | None = None
    enabled: bool = True

    def stays_paused_after(self, cause: Cause) -> bool:
        release = tuple(map(int, re.findall(r"\d+", self.version or "")[:2]))
        return self.enabled and release < _FIXED_IN[cause]


class Paused(BaseModel):
    """A replica whose retention and compaction wait for a restart."""

    broker: int
    partition: str
    cause: Cause
    process: str | None = None  # the broker's at that time, if its host could be asked


def process_of(broker: int, nodes: Sequence[Node], view: View) -> str | None:
    status = next((view.statuses.get(node.name) for node in nodes if node.id == broker), None)
    return status.process if status else None


def not_restarted(paused: Iterable[Paused], nodes: Sequence[Node], view: View) -> list[Paused]:
    """Less those whose broker is seen to have stopped since, and those of which that could never be seen."""
    unreachable = {node.id for node in nodes if view.statuses.get(node.name) is None}
    return [
        each
        for each in paused
        if each.process
        and (each.broker in unreachable or process_of(each.broker, nodes, view) == each.process)
    ]


def restarts_needed(paused: Sequence[Paused], nodes: Sequence[Node]) -> Iterator[str]:
    hosts = {node.id: f" ({node.unit} on {node.host})" for node in nodes}
    for broker in sorted({each.broker for each in paused}):
        names = dict.fromkeys(each.partition for each in paused if each.broker == broker)
        yield (
            f"Restart broker {broker}{hosts.get(broker, '')}. Until then, retention and compaction are "
            f"paused there for {listed(names)}, and its disk fills."
        )
    yield from (_EXPLAINED[cause] for cause in sorted({each.cause for each in paused}))
    if paused:
        yield "Restart one broker at a time, while every replica is in sync."
