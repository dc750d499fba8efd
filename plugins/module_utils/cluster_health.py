"""Whether a node is ready and its cluster healthy. What cannot be found out counts as a problem."""

from __future__ import annotations

import contextlib
import socket
import time
from collections.abc import Callable
from typing import Any

from .cluster_host import HostError
from .cluster_wire import Broker, Metadata

# Followers fetch twice a second.
_CATCH_UP_SECONDS = 3


class StillWaiting(HostError):
    """The time ran out."""


def view_problem(view: Metadata, expected: list[int]) -> str | None:
    """What is wrong with the cluster, as one broker sees it."""
    if absent := sorted(set(expected) - set(view.brokers)):
        return f"broker {absent[0]} is not registered"
    if view.controller < 0:
        return "there is no controller"
    if offline := [partition.name for partition in view.partitions if partition.leader < 0]:
        return f"{len(offline)} partitions have no leader, such as {offline[0]}"
    if behind := [each.name for each in view.partitions if set(each.replicas) - set(each.in_sync)]:
        return f"{len(behind)} partitions have a replica out of sync, such as {behind[0]}"
    return None


def wait_until(problem: Callable[[], str | None], seconds: float, what: str) -> None:
    """Return once `problem` finds none."""
    deadline, pause = time.monotonic() + seconds, 0.1
    while found := problem():
        if time.monotonic() > deadline:
            raise StillWaiting(f"Waited {seconds:g} s for {what}, but {found}.")
        time.sleep(pause)
        pause = min(pause * 1.2, 0.5)


def ask_zookeeper(address: str, port: int, word: str) -> str:
    """The answer to one of ZooKeeper's four-letter words."""
    with socket.create_connection((address, port), 5) as connection, connection.makefile("rb") as stream:
        connection.sendall(word.encode())
        return stream.read().decode(errors="replace")


class Health:
    """A host's view of the cluster, from the `peers` in its record."""

    def __init__(self, peers: dict[str, Any]) -> None:
        self.node_id: int = peers["node_id"]
        self.brokers = {node: Broker(address, port, peers["tls"]) for node, address, port in peers["brokers"]}
        self.controllers = {node: (address, port) for node, address, port in peers["controllers"]}
        self.zookeepers = {node: (address, port) for node, address, port in peers["zookeepers"]}
        self.zookeeper_id: int = peers["zookeeper_id"]

    def own_problem(self, service: str) -> str | None:
        """Why this host's service is not serving yet."""
        try:
            if service == "zookeeper":
                return None if self._zookeeper_mode(self.zookeeper_id) else "it has not joined the ensemble"
            if self.node_id in self.brokers:
                registered = self.node_id in self.brokers[self.node_id].metadata().brokers
                return None if registered else "it has not registered with the controller"
            socket.create_connection(self.controllers[self.node_id], 5).close()
        except OSError as error:
            return f"it does not answer ({error})"
        return None

    def cluster_problem(self) -> str | None:
        """Why the cluster could not spare a node now."""
        if problem := self.ensemble_problem():
            return problem
        # Each is asked, since the others go on listing a dead or frozen broker for some seconds.
        for node, broker in self.brokers.items():
            try:
                if problem := view_problem(broker.metadata(), list(self.brokers)):
                    return problem
            except OSError as error:
                return f"broker {node} does not answer ({error})"
        try:
            return self._quorum_problem() if self.controllers else None
        except OSError as error:
            return f"the state of the controller quorum is unknown ({error})"

    def ensemble_problem(self) -> str | None:
        for node in self.zookeepers:
            try:
                if not self._zookeeper_mode(node):
                    return f"ZooKeeper {node} is not in the ensemble"
            except OSError as error:
                return f"ZooKeeper {node} does not answer ({error})"
        return None

    def old_session_problem(self) -> str | None:
        """A broker that starts while ZooKeeper still holds a killed one's registration exits at once."""
        for address, port in self.zookeepers.values():
            with contextlib.suppress(OSError):
                ephemerals = ask_zookeeper(address, port, "dump").split()
                if any(path.endswith(f"/brokers/ids/{self.node_id}") for path in ephemerals):
                    return "ZooKeeper still holds this broker's last session"
        return None

    def leads(self, service: str) -> bool:
        """Whether this host's service is the ensemble's leader or the active controller."""
        try:
            if service == "zookeeper":
                return self._zookeeper_mode(self.zookeeper_id) == "leader"
            broker = self.brokers.get(self.node_id) or next(iter(self.brokers.values()))
            return self.node_id == (
                broker.quorum().leader if self.controllers else broker.metadata().controller
            )
        except OSError:
            return False

    def _quorum_problem(self) -> str | None:
        broker = next(iter(self.brokers.values()))
        first = broker.quorum()
        if first.leader not in first.caught_up:
            return "the controller quorum has no leader"
        # A voter must catch up after this moment: one that has just died still looks recent.
        now, deadline = first.caught_up[first.leader], time.monotonic() + _CATCH_UP_SECONDS
        latest = first
        while behind := [node for node in self.controllers if latest.caught_up.get(node, -1) < now]:
            if time.monotonic() > deadline:
                return f"controller {behind[0]} is not keeping up with the quorum"
            time.sleep(0.2)
            latest = broker.quorum()
            if latest.leader != first.leader:
                return "the controller quorum is changing its leader"
        return None

    def _zookeeper_mode(self, node: int) -> str | None:
        lines = ask_zookeeper(*self.zookeepers[node], "srvr").splitlines()
        return next((line.partition(": ")[2] for line in lines if line.startswith("Mode: ")), None)
