"""Watching the leaders and ISRs of a drill's topic, through a broker that no fault has hit."""

import contextlib
import threading
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, Self, TypeVar

from brokerlab.drills.fault_injectors import FaultInjectors
from brokerlab.errors import LabError
from brokerlab.kafka import clock

INTERVAL = 0.2

T = TypeVar("T")


class Partition(NamedTuple):
    name: str
    leader: int  # -1 for none
    replicas: list[int]
    isr: list[int]

    @property
    def is_full(self) -> bool:
        return self.leader >= 0 and set(self.replicas) <= set(self.isr)

    @property
    def is_balanced(self) -> bool:
        return self.leader == self.replicas[0]


# None while no broker answers for the whole topic.
View = list[Partition] | None
# When each view was first seen, on the lab's clock.
History = list[tuple[int, View]]


class Observer:
    """A context manager."""

    def __init__(self, crew: FaultInjectors, brokers: Sequence[str], topic: str, partitions: int) -> None:
        self._crew, self._brokers, self._topic, self._partitions = crew, brokers, topic, partitions
        self.history: History = []
        self.suspects: Collection[str] = ()  # hosts whose word may be stale, or never come
        self._looking = threading.Lock()
        self._closed = threading.Event()

    def __enter__(self) -> Self:
        self.look()
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()

    def look(self) -> View:
        with self._looking:
            everything = self.everything() or []
            view: View = sorted(each for each in everything if each.name.rpartition("-")[0] == self._topic)
            if len(view or []) != self._partitions:
                view = None
            if not self.history or self.history[-1][1] != view:
                self.history.append((clock.now_us(), view))
            return view

    def everything(self) -> View:
        """The partitions of all topics."""
        return [
            Partition(
                f"{each.topic}-{each.partition}",
                -1 if each.leader is None else each.leader,
                each.replicas,
                each.isr,
            )
            for each in self._ask(self._crew.cluster.partitions_at) or []
        ] or None

    def controller(self) -> int | None:
        """The id of the active controller, if a broker knows of one."""
        return self._ask(self._crew.cluster.controller_at)

    def _ask(self, question: Callable[[str], T | None]) -> T | None:
        for host in self._brokers:
            with contextlib.suppress(LabError):
                if host not in self.suspects and (answer := question(host)) not in (None, []):
                    return answer
        return None

    def _watch(self) -> None:
        while not self._closed.wait(INTERVAL):
            self.look()
