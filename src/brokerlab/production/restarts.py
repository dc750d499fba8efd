"""Waiting for a cluster to be well, and restarting one of its nodes without any client noticing."""

from collections.abc import Callable, Sequence
from typing import Protocol

from brokerlab.errors import LabError
from brokerlab.kafka import safety
from brokerlab.kafka.view import BEHIND_MS, Node, Partition, Status, View
from brokerlab.production.inventory import Limits
from brokerlab.remote.link import CommandFailed

_QUIET_SECONDS = 60  # between reports on a node that is not yet back
# A voter counts as keeping up for this long after its last fetch, and a fetch can wait for half a second.
_VOTE_OUTLIVES_SECONDS = BEHIND_MS / 1000 + 1


class Unsafe(LabError):
    """The cluster cannot take the next step, or its health is unknown."""


class NotBack(LabError):
    """A node died on starting, or did not return to its work in time."""


class Controls(Protocol):
    """What is needed of a cluster: a `production.cluster.Cluster`, or a simulated one."""

    nodes: list[Node]

    def view(self) -> View: ...
    def status(self, node: Node) -> Status: ...
    def restart(self, node: Node, stop_seconds: int) -> None: ...
    def end_restart(self, node: Node) -> None: ...
    def last_words(self, node: Node) -> str: ...
    def elect(self, partitions: Sequence[Partition]) -> None: ...
    def now(self) -> float: ...
    def sleep(self, seconds: float) -> None: ...


class Restarts:
    def __init__(self, cluster: Controls, limits: Limits, say: Callable[[str], None]) -> None:
        self._cluster = cluster
        self._limits = limits
        self._say = say

    @property
    def waivers(self) -> safety.Waivers:
        return self._limits.waivers

    def wait_for(self, objections: Callable[[View], list[str]]) -> View:
        """The first view with no objections. An unknown state is one, and never counts as healthy."""
        began, said = self._cluster.now(), False
        while True:
            view, found = self._look(objections)
            if view and not found:
                return view
            if self._cluster.now() - began >= self._limits.wait_seconds:
                raise Unsafe("\n".join(found))
            if not said and self._cluster.now() - began > 5:
                said = True
                self._say(f"Waiting for up to {self._limits.wait_seconds:g} s. {found[0]}")
            self._pause(began)

    def wait_until_well(self) -> View:
        return self.wait_for(lambda view: safety.ailments(self._cluster.nodes, view))

    def restart(self, node: Node) -> None:
        """Begin a restart, as soon as the cluster can spare the node."""
        # One that is down can be started even while Kafka answers nothing.
        if self._cluster.status(node).process is not None:
            self.wait_for(
                lambda view: safety.restart_risks(node, self._cluster.nodes, view, self._limits.waivers)
            )
        self.begin(node)

    def begin(self, node: Node) -> None:
        """Begin a restart that the caller has just found to be safe."""
        self._say(f"{node.name}: restarting")
        self._cluster.restart(node, self._limits.stop_seconds)

    def wait_until_back(
        self, node: Node, old_process: str | None, *, since: float | None = None, going_back: bool = False
    ) -> None:
        """Until a process other than `old_process` is in sync, and leads its partitions again.

        Nodes that were started together share one time limit, from `since`. When `going_back`, other brokers
        may be away, and partitions that wait for them are not waited for.
        """

        def objections(view: View) -> list[str]:
            view = safety.without_stranded(node, view) if going_back else view
            return safety.not_back(node, view) or self._lead(node, view)

        cluster = self._cluster
        began = said = cluster.now()
        deadline = (began if since is None else since) + self._limits.return_seconds
        new_process, crashes, good_looks = None, None, 0
        # Each look may come from another broker, whose metadata can lag.
        while good_looks < 2:
            status = cluster.status(node)
            crashes = status.crashes if crashes is None else min(crashes, status.crashes)
            stopped = status.process is None and not status.changing and not status.active
            if stopped or status.crashes > crashes or new_process not in (None, status.process):
                raise NotBack(f"{node.name} does not stay up. {self._log_of(node)}")
            started = status.process not in (None, old_process) and not status.changing
            if started and not new_process and "controller" in node.roles and not node.is_broker:
                # Until then, the quorum would vouch for this process with the old one's last fetch.
                cluster.sleep(_VOTE_OUTLIVES_SECONDS)
            new_process = status.process if started else None
            if status.recovering or (old_process and status.process == old_process and status.changing):
                # Neither is cut short: that would only begin a log recovery anew. systemd limits the stop.
                deadline = cluster.now() + self._limits.return_seconds
            view, found = None, [f"{node.name} has not started."]
            if started:
                view, found = self._look(objections)
            good_looks = 0 if found else good_looks + 1
            if found and cluster.now() >= deadline:
                late = f"{node.name} is not back after {self._limits.return_seconds:g} s. {' '.join(found)}"
                raise Unsafe(late) if started and view is None else NotBack(f"{late} {self._log_of(node)}")
            if found and cluster.now() - said >= _QUIET_SECONDS:
                said = cluster.now()
                self._say(f"Waiting for {node.name}, {said - began:.0f} s so far. {' '.join(found)}")
            if found:
                self._pause(began)
        cluster.end_restart(node)

    def _lead(self, node: Node, view: View) -> list[str]:
        own = [each for each in view.partitions if node.is_broker and each.replicas[0] == node.id]
        if waiting := [each for each in own if each.leader != node.id]:
            self._cluster.elect(waiting)
            return [f"It does not lead {safety.listed(each.name for each in waiting)}."]
        return []

    def _look(self, objections: Callable[[View], list[str]]) -> tuple[View | None, list[str]]:
        try:
            view = self._cluster.view()
            return view, objections(view)
        except CommandFailed as error:
            return None, [f"The cluster's health is unknown: {error}"]

    def _log_of(self, node: Node) -> str:
        words = self._cluster.last_words(node)
        return f"The journal of {node.unit} says:\n{words}" if words else "See its own log."

    def _pause(self, began: float) -> None:
        # A look asks every broker about every partition, so a long wait looks less often.
        self._cluster.sleep(min(10.0, 0.5 + (self._cluster.now() - began) / 20))
