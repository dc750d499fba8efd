"""Restarting one node of a production cluster without any client noticing."""

from collections.abc import Callable, Sequence
from typing import Protocol

from brokerlab.errors import LabError
from brokerlab.kafka import safety
from brokerlab.kafka.restart_gate import Observed, RestartGate, Unsafe, look
from brokerlab.kafka.view import Node, Partition, Status, View
from brokerlab.production.inventory import Limits

_QUIET_SECONDS = 60  # between reports on a node that is not yet back


class NotBack(LabError):
    """A node died on starting, or did not return to its work in time."""


class Controls(Observed, Protocol):
    """What is needed of a cluster: a `production.cluster.Cluster`, or a simulated one."""

    def status(self, node: Node) -> Status: ...
    def restart(self, node: Node, stop_seconds: int) -> None: ...
    def end_restart(self, node: Node) -> None: ...
    def last_words(self, node: Node) -> str: ...
    def elect(self, partitions: Sequence[Partition]) -> None: ...


class Restarts(RestartGate):
    def __init__(self, cluster: Controls, limits: Limits, say: Callable[[str], None]) -> None:
        super().__init__(cluster, limits.wait_seconds, say)
        self._cluster = cluster
        self._limits = limits

    @property
    def waivers(self) -> safety.Waivers:
        return self._limits.waivers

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
            new_process = status.process if started else None
            if status.recovering or (old_process and status.process == old_process and status.changing):
                # Neither is cut short: that would only begin a log recovery anew. systemd limits the stop.
                deadline = cluster.now() + self._limits.return_seconds
            view, found = None, [f"{node.name} has not started."]
            if started:
                view, found = look(cluster, objections)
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

    def _log_of(self, node: Node) -> str:
        words = self._cluster.last_words(node)
        return f"The journal of {node.unit} says:\n{words}" if words else "See its own log."
