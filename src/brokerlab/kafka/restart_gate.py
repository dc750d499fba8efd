"""Waiting until a cluster passes the rules in `safety`, and the order in which its nodes restart."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Protocol

from brokerlab.errors import LabError
from brokerlab.kafka import safety
from brokerlab.kafka.view import Node, View
from brokerlab.remote.link import CommandFailed


class Unsafe(LabError):
    """The cluster cannot take the next step, or its health is unknown."""


class Observed(Protocol):
    """A cluster that can be looked at: production's, the lab's, or a simulated one."""

    nodes: list[Node]

    def view(self) -> View: ...
    def now(self) -> float: ...
    def sleep(self, seconds: float) -> None: ...


class RestartGate:
    def __init__(self, cluster: Observed, wait_seconds: float, say: Callable[[str], None]) -> None:
        self._observed, self._wait_seconds, self._say = cluster, wait_seconds, say

    def wait_for(self, objections: Callable[[View], list[str]]) -> View:
        """The first view with no objections. An unknown state is one, and never counts as healthy."""
        began, said = self._observed.now(), False
        while True:
            view, found = look(self._observed, objections)
            if view and not found:
                return view
            if self._observed.now() - began >= self._wait_seconds:
                raise Unsafe("\n".join(found))
            if not said and self._observed.now() - began > 5:
                said = True
                self._say(f"Waiting for up to {self._wait_seconds:g} s. {found[0]}")
            self._pause(began)

    def wait_until_well(self) -> View:
        return self.wait_for(lambda view: safety.ailments(self._observed.nodes, view))

    def _pause(self, began: float) -> None:
        # A look asks every broker about every partition, so a long wait looks less often.
        self._observed.sleep(min(10.0, 0.5 + (self._observed.now() - began) / 20))


def look(cluster: Observed, objections: Callable[[View], list[str]]) -> tuple[View | None, list[str]]:
    try:
        view = cluster.view()
        return view, objections(view)
    except CommandFailed as error:
        return None, [f"The cluster's health is unknown: {error}"]


def next_to_restart(
    waiting: Sequence[Node], done: Sequence[Node], leaders: Collection[str], requests: Mapping[str, float]
) -> Node:
    """Brokers go first, and leaders last, so that each quorum elects once. One rack is finished at a time.

    While only one rack has a change, it reaches no more than one replica of any partition. Of equals the one
    with the most `requests` goes first, since it gives the most to judge the change by.
    """
    racks = {node.rack for node in done}

    def rank(node: Node) -> tuple[bool, bool, bool, float, str]:
        busy = requests.get(node.name, 0)
        return not node.is_broker, node.name in leaders, node.rack not in racks, -busy, node.name

    return min(waiting, key=rank)
