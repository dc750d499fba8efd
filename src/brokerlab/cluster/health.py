"""A lab's running cluster as an admin agent sees it. Production's rules decide whether a node may restart."""

import time
from collections.abc import Callable, Mapping, Sequence

from brokerlab.cluster.topology import HostPlacement, ServiceName, Topology, services_of
from brokerlab.kafka import admin, safety
from brokerlab.kafka.admin_agent import AdminAgent
from brokerlab.kafka.restart_gate import RestartGate, Unsafe, look, next_to_restart
from brokerlab.kafka.view import Node, Role, Status, View, view_of
from brokerlab.lab.cluster import Group, Host

_ROLES: dict[ServiceName, dict[Group, Role]] = {
    "kafka": {"kafka_broker": "broker", "kafka_controller": "controller"},
    "zookeeper": {"zookeeper": "zookeeper"},
}
# No order of restarts spares a topic that needs all its replicas, or a quorum of one or two.
_UNAVOIDABLE = safety.Waivers(topics=("*",), quorum=True)
_MIN_ISR = "min.insync.replicas"
_DIRECT_SECONDS = 10

Turn = tuple[str, ServiceName]  # a host and one of its services


def nodes_of(hosts: Mapping[str, HostPlacement | Host]) -> dict[Turn, Node]:
    nodes = {}
    for name, host in hosts.items():
        for place, service in enumerate(reversed(services_of(host.groups))):
            nodes[name, service] = Node(
                name=f"{name}/{service}" if place else name,
                host=name,
                unit=f"brokerlab-{service}.service",
                roles=[role for group, role in _ROLES[service].items() if group in host.groups],
                id=host.node_id if service == "kafka" else None,
                rack=host.rack,
            )
    return nodes


def roll_order(topology: Topology, stale: Mapping[Turn, bool]) -> list[Turn]:
    """The nodes in `stale`, which says whether each leads, in production's order."""
    nodes = nodes_of(topology.sites)
    waiting = {nodes[turn].name: turn for turn in stale}
    leaders, order = {name for name, turn in waiting.items() if stale[turn]}, list[Turn]()
    while waiting:
        done = [nodes[turn] for turn in order]
        node = next_to_restart([nodes[turn] for turn in waiting.values()], done, leaders, {})
        order.append(waiting.pop(node.name))
    return order


class LabCluster:
    """The agent's bootstrap lists every broker, in the order of their ids.

    `zookeeper_modes` gives each ZooKeeper host's mode, or None for one that is not serving.
    """

    def __init__(
        self,
        agent: AdminAgent,
        hosts: Mapping[str, HostPlacement | Host],
        zookeeper_modes: Callable[[], Mapping[str, str | None]],
        health_timeout: float,
        say: Callable[[str], None] = lambda _: None,
    ) -> None:
        self.agent, self.by_turn = agent, nodes_of(hosts)
        self.nodes = list(self.by_turn.values())
        self._kraft = any("controller" in node.roles for node in self.nodes)
        self._zookeeper_modes, self._timeout = zookeeper_modes, health_timeout
        self._gate = RestartGate(self, health_timeout, say)

    def view(self) -> View:
        """Each node answers for itself, so no host is asked about its processes."""
        health, modes = self.agent.health(self._kraft), None
        if not self._kraft:
            found = self._zookeeper_modes()
            modes = {node.name: found[node.host] for node in self.nodes if "zookeeper" in node.roles}
        return view_of(health, self.nodes, {node.name: Status("unseen") for node in self.nodes}, modes)

    def now(self) -> float:
        return time.monotonic()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def ailments(self) -> list[str]:
        return look(self, lambda view: safety.ailments(self.nodes, view))[1]

    def wait_until_healthy(self, when: str = "") -> View:
        return self._wait(f"a healthy cluster {when}".strip(), lambda view: safety.ailments(self.nodes, view))

    def wait_to_restart(self, turn: Turn) -> list[str]:
        """Until the cluster is healthy and can spare the node. Returns the outages that were waived."""
        node, nodes = self.by_turn[turn], self.nodes
        view = self._wait(
            f"a healthy cluster before restarting {node.name}",
            lambda view: (
                safety.ailments(nodes, view) or safety.restart_risks(node, nodes, view, _UNAVOIDABLE)
            ),
        )
        return safety.restart_risks(node, nodes, view, safety.Waivers())

    def match_min_isr(self, wanted: str | None) -> bool:
        """Returns whether it changed the cluster-wide value.

        From 4.1 on, a new cluster copies this setting into its metadata, where it hides the file's for good.
        """

        def hidden() -> list[str]:
            ids = [str(node.id) for node in self.nodes if node.is_broker]
            return [
                f"Broker {broker} has {found.value}."
                for broker, settings in self.agent.admin.some_configs("BROKER", ids, [_MIN_ISR]).items()
                if (found := settings[_MIN_ISR]).source == "DYNAMIC_DEFAULT_BROKER_CONFIG"
                and found.value != wanted
            ]

        if not wanted or not hidden():
            return False
        self.agent.admin.alter_broker_configs(None, {_MIN_ISR: wanted})
        self._wait(f"{_MIN_ISR}={wanted}", lambda _: hidden())
        return True

    def partitions_at(self, host: str) -> Sequence[admin.Partition]:
        """As the broker on `host` knows them. The admin client might ask a frozen one, and wait."""
        found = self.agent.call("direct_partitions", _DIRECT_SECONDS, **self._listener(host))
        return [admin.Partition(**each) for each in admin.rows(found)]

    def controller_at(self, host: str) -> int | None:
        """The active controller's id, as the broker on `host` knows it."""
        where = self._listener(host)
        found: int | None = self.agent.call("direct_controller", _DIRECT_SECONDS, kraft=self._kraft, **where)
        return found

    def _listener(self, host: str) -> dict[str, str | int]:
        ids = sorted(node.id or 0 for node in self.nodes if node.is_broker)
        listener = self.agent.bootstrap.split(",")[ids.index(self.by_turn[host, "kafka"].id or 0)]
        address, _, port = listener.rpartition(":")
        return {"host": address.strip("[]"), "port": int(port)}

    def _wait(self, what: str, objections: Callable[[View], list[str]]) -> View:
        try:
            return self._gate.wait_for(objections)
        except Unsafe as error:
            raise Unsafe(f"Waited {self._timeout:g} s for {what} (kafka_health_timeout).\n{error}") from None
