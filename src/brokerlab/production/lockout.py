"""Reading and changing a broker's settings, even when max.connections.per.ip shuts the admin client out.

A broker counts connections by the address that they come from. Its peers' addresses are used up by
replication, and its own by the controller, so the surest way in is from a loopback address of its own host.
"""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from brokerlab.errors import LabError
from brokerlab.kafka.admin import Setting
from brokerlab.kafka.view import Node
from brokerlab.production import credentials
from brokerlab.production.discovery import Process
from brokerlab.production.hosts import Hosts
from brokerlab.production.inventory import Client
from brokerlab.production.kafka import TIMED_OUT, Kafka, start_here, start_on
from brokerlab.remote.link import CommandFailed

LIMIT = "max.connections.per.ip"
BRIEFLY = 3.0  # seconds, after which another way is tried
_NO_LIMIT = str(2**31 - 1)
_SPARE_ADDRESS = "127.0.0.77"
_SMALL_HEAP_MB = 96
_CLOSED = "ConnectionClosed"
# Any other kind is Kafka's own answer, which would be the same by any way.
_NO_ANSWER = (TIMED_OUT, _CLOSED, "Unanswered", "IOException")


class LockedOut(CommandFailed):
    """A broker is up, and closes every new connection."""


class Reachable(Protocol):
    """What is needed of a `production.cluster.Cluster`."""

    hosts: Hosts
    nodes: list[Node]
    processes: dict[str, Process]

    @property
    def kraft(self) -> bool: ...
    def process(self, node: Node) -> Process | None: ...
    def agent(self) -> Kafka: ...
    def checked_agent(self, timeout: float) -> Kafka: ...


@dataclass(frozen=True)
class _Way:
    """An agent's admin client, or with an `address` one connection that lasts for one request."""

    agent: Kafka
    address: str = ""
    source: str | None = None

    def call(self, command: str, timeout: float, **args: Any) -> Any:
        if not self.address:
            return self.agent.call(command, timeout, type="BROKER", **args)
        host, _, port = self.address.rpartition(":")
        where = {"host": host.strip("[]"), "port": int(port), "source": self.source}
        return self.agent.call(f"direct_{command}", timeout, **where, **args)


class Lockout:
    def __init__(self, cluster: Reachable, client: Client, log_dir: Path) -> None:
        self._cluster = cluster
        self._client = client
        self._log_dir = log_dir
        self._timeout = client.admin_timeout_seconds
        self._briefly = min(BRIEFLY, self._timeout)
        self._known: dict[str, _Way] = {}  # by node, the direct way that last got through
        self._agents: dict[tuple[str, bool], Kafka] = {}  # by host, and whether it logs in to a controller
        self._starting: dict[tuple[str, bool], threading.Lock] = {}

    def close(self) -> None:
        for agent in self._agents.values():
            agent.link.hang_up()
        for agent in self._agents.values():
            agent.link.close()

    def configs(self, node: Node) -> dict[str, Setting]:
        return {key: Setting(**each) for key, each in self._read(node)[1].items()}

    def alter(self, node: Node | None, values: Mapping[str, str | None]) -> None:
        """The change itself is sent once, by a way that has just been tried, so it cannot land twice."""
        way = self._read(node)[0] if node else self._any_way()
        change = {"name": str(node.id) if node else "", "settings": dict(values)}
        if self._cluster.kraft:
            try:
                way.call("alter_configs", self._briefly, validate_only=True, **change)
            except CommandFailed as error:
                _raise_if_answered(error)
                # The broker found no fault, and could not pass it on: the controller may shut it out too.
                way = self._way_to_controller(change) or way
        way.call("alter_configs", self._timeout, **change)

    def cluster_id(self) -> str | None:
        """From a broker that closes the admin agent's connections. None if that is not the trouble."""
        if not (closing := self.closing()):
            return None
        failures = []
        for node in closing:
            try:
                return str(self._read(node)[0].call("describe_cluster", self._timeout)["cluster_id"])
            except LockedOut as error:
                failures.append(error)
        raise failures[0]

    def closing(self) -> list[Node]:
        """Which of the first few brokers close a new connection from the admin agent."""
        found = []
        for node in self._running()[:3]:
            way = _Way(self._cluster.agent(), self._address(node, self._cluster.processes[node.name]))
            try:
                way.call("describe_cluster", self._briefly)
            except CommandFailed as error:
                found += [node] if error.kind == _CLOSED else []
        return found

    def explain(self, node: Node, tried: Sequence[str] = ()) -> LockedOut:
        process = self._cluster.processes.get(node.name)
        address = self._address(node, process) if process else "BROKER"
        lines = [
            f"{node.name} accepts connections and then closes them, as a broker does when an address has "
            f"reached {LIMIT}. A client with the wrong security protocol sees the same.",
            *tried,
            "If a rollout set that limit, the playbook `rollback` removes it. To remove it by hand, run this "
            f"on a machine with no connection to that broker, or one in {LIMIT}.overrides, and then run "
            f"`rollback`: kafka-configs.sh --bootstrap-server {address} --alter --entity-type brokers "
            f"--entity-name {node.id} --delete-config {LIMIT}",
            f"If the broker started with that limit in {node.config_file or 'its properties'}, "
            "take it out there and restart the broker.",
        ]
        return LockedOut("\n".join(lines), _CLOSED)

    def _read(self, node: Node) -> tuple[_Way, dict[str, Any]]:
        """A broker's settings, and the way by which they came."""
        assert node.id is not None

        def ask(way: _Way, timeout: float) -> tuple[_Way, dict[str, Any]]:
            return way, way.call("configs", timeout, name=str(node.id))

        if known := self._known.pop(node.name, None):
            with suppress(LabError):
                found = ask(known, self._timeout)
                self._known[node.name] = known
                return found
        try:
            return ask(_Way(self._cluster.checked_agent(self._briefly)), self._briefly)
        except CommandFailed as error:
            _raise_if_answered(error)
        tried: list[str] = []
        for label, make in self._direct_ways(node):
            try:
                found = ask(make(), self._timeout if tried else self._briefly)
            except LabError as error:
                if not tried and getattr(error, "kind", "") != _CLOSED:
                    break
                tried.append(f"Tried {label}: {error}")
            else:
                self._known[node.name] = found[0]
                return found
        try:
            # It may only be starting or slow, which the admin client waits out best.
            return ask(_Way(self._cluster.checked_agent(self._timeout)), self._timeout)
        except CommandFailed as error:
            if tried and error.kind == TIMED_OUT:
                raise self.explain(node, tried) from None
            raise

    def _direct_ways(self, node: Node) -> Iterator[tuple[str, Callable[[], _Way]]]:
        """The cheapest first. Each is made only when its turn comes, since it may start an agent."""
        if not (process := self._cluster.processes.get(node.name) or self._cluster.process(node)):
            return
        agent, address = self._cluster.agent(), self._address(node, process)
        yield f"from {agent.link.host}", lambda: _Way(agent, address)
        own = partial(self._agent_on, node, process)
        yield f"from {_SPARE_ADDRESS} on {node.host}", lambda: _Way(own(), address, _SPARE_ADDRESS)
        if agent.link.host != node.host:
            yield f"from {node.host}", lambda: _Way(own(), address)
        if agent.link.host != "localhost":
            here = partial(start_here, self._small(), address, process.settings, self._log_dir)
            yield "from this machine", lambda: _Way(self._started(("localhost", False), here), address)

    def _any_way(self) -> _Way:
        failure: CommandFailed | None = None
        for node in self._running():
            try:
                return self._read(node)[0]
            except CommandFailed as error:
                _raise_if_answered(error)
                failure = failure or error
        if failure:
            raise failure
        return _Way(self._cluster.checked_agent(self._timeout))

    def _way_to_controller(self, change: Mapping[str, Any]) -> _Way | None:
        """To the active controller, if it shares its process, and so its limit, with a limited broker."""
        if self._client.client_properties:
            # The user chose the login, and only the node's own is known to fit the controller's listener.
            return None
        for node in (each for each in self._running() if "controller" in each.roles):
            # Among the failures is the answer of a controller that is not the active one.
            with suppress(LabError):
                if self.configs(node)[LIMIT].value != _NO_LIMIT:
                    process = self._cluster.processes[node.name]
                    address = credentials.address_of(credentials.of_controller(process.settings), node.host)
                    way = _Way(self._agent_on(node, process, controller=True), address, _SPARE_ADDRESS)
                    way.call("alter_configs", self._timeout, validate_only=True, **change)
                    return way
        return None

    def _agent_on(self, node: Node, process: Process, controller: bool = False) -> Kafka:
        agent = self._cluster.agent()
        here = "localhost" if not self._cluster.hosts.inventory[node.host].prefix else node.host
        if agent.link.host == here and not controller:
            return agent
        settings = credentials.of_controller(process.settings) if controller else process.settings
        how = (self._small(), self._address(node, process), self._cluster.hosts, self._log_dir)
        return self._started((node.host, controller), partial(start_on, node, process, settings, *how))

    def _started(self, key: tuple[str, bool], start: Callable[[], Kafka]) -> Kafka:
        with self._starting.setdefault(key, threading.Lock()):
            if key not in self._agents:
                self._agents[key] = start()
            return self._agents[key]

    def _small(self) -> Client:
        return self._client.model_copy(update={"admin_heap_mb": _SMALL_HEAP_MB})

    def _address(self, node: Node, process: Process) -> str:
        return credentials.address_for(process.settings, node.host, self._client.bootstrap)

    def _running(self) -> list[Node]:
        return [
            each for each in self._cluster.nodes if each.is_broker and each.name in self._cluster.processes
        ]


def _raise_if_answered(error: CommandFailed) -> None:
    if error.kind not in _NO_ANSWER:
        raise error
