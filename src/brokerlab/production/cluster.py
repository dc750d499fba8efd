"""A live cluster, opened for one operation: its hosts, lock, journal, nodes and admin agent."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from brokerlab.errors import InputError, LabError
from brokerlab.kafka import properties
from brokerlab.kafka.admin import Setting
from brokerlab.kafka.view import Node, Partition, Status, View, view_of
from brokerlab.production import discovery
from brokerlab.production.discovery import Process
from brokerlab.production.hosts import Hosts
from brokerlab.production.inventory import Client, Host, nodes_of
from brokerlab.production.journal import Journal
from brokerlab.production.kafka import TIMED_OUT, Kafka, start_agent
from brokerlab.production.lockout import BRIEFLY, Lockout
from brokerlab.remote.helpers import Module
from brokerlab.remote.link import CommandFailed


class Cluster:
    """Use `opened`. A node that is down is known only by its name and unit, unless `recall` knows more."""

    def __init__(self, hosts: Hosts, client: Client, log_dir: Path) -> None:
        self.hosts = hosts
        self.journal = Journal(hosts)
        self.nodes = nodes_of(list(hosts.inventory.values()))
        self.processes: dict[str, Process] = {}  # of the nodes that ran when the cluster was opened
        self._client = client
        self._log_dir = log_dir
        self._kafka: Kafka | None = None
        self._cluster_ids: dict[str, str] = {}  # of the nodes not yet compared with the admin client's
        self._lockout = Lockout(self, client, log_dir)

    @property
    def kraft(self) -> bool:
        return any(process.settings.get("process.roles") for process in self.processes.values())

    @property
    def kafka(self) -> Kafka:
        """Started on first use, since a rollback may have to start a broker before there is one to ask."""
        try:
            return self.checked_agent(BRIEFLY)
        except CommandFailed as error:
            if error.kind != TIMED_OUT:
                raise
        if reached := self._lockout.cluster_id():
            # The admin client itself is checked once it gets in.
            discovery.check_one_cluster(self.nodes, self._cluster_ids, reached)
            return self.agent()
        return self.checked_agent(self._client.admin_timeout_seconds)

    def agent(self) -> Kafka:
        """Its admin client may never have reached a broker. Most callers want `kafka`."""
        if self._kafka is None:
            brokers = [node for node in self.nodes if node.is_broker]
            if not any(node.name in self.processes for node in brokers):
                self.discover()
            running = [(node, self.processes[node.name]) for node in brokers if node.name in self.processes]
            if not running:
                raise CommandFailed("no broker is running under the units that the inventory names.")
            self._kafka = start_agent(self._client, running, self.hosts, self._log_dir)
        return self._kafka

    def checked_agent(self, timeout: float) -> Kafka:
        """Its admin client has been seen to reach the cluster that the inventory's nodes are in."""
        agent = self.agent()
        if ids := self._cluster_ids:
            discovery.check_one_cluster(self.nodes, ids, agent.admin.describe_cluster(timeout).cluster_id)
            self._cluster_ids = {}
        return agent

    def close(self) -> None:
        self._lockout.close()
        if self._kafka:
            self._kafka.link.close()

    def recall(self, nodes: Sequence[Node]) -> None:
        """Take what an operation's journal says of the nodes that are down now."""
        known = {node.name: node for node in nodes}
        if missing := known.keys() - {node.name for node in self.nodes}:
            raise InputError(
                f"The journal has nodes that this inventory lacks: {', '.join(sorted(missing))}. "
                "Use the inventory with which the operation began."
            )
        self.nodes = [
            node if node.name in self.processes else known.get(node.name, node) for node in self.nodes
        ]

    def process(self, node: Node) -> Process | None:
        found = self.hosts.call(node.host, "inspect", unit=node.unit)
        return Process.model_validate(found) if found else None

    def status(self, node: Node) -> Status:
        return Status(**self.hosts.call(node.host, "status", unit=node.unit))

    def view(self) -> View:
        """Raises LabError if any part of it cannot be found out."""
        health = self._health()
        # After Kafka's answer, which takes longer: a death in the meantime shows here.
        answers = self._ask_nodes("status")
        statuses = {
            name: None if isinstance(each, LabError) else Status(**each) for name, each in answers.items()
        }
        return view_of(health, self.nodes, statuses, None if self.kraft else self._zookeeper_modes())

    def broker_configs(self, node: Node) -> dict[str, Setting]:
        """Like `alter_broker_configs`, it gets through to a broker that shuts the admin client out."""
        return self._lockout.configs(node)

    def alter_broker_configs(self, node: Node | None, values: Mapping[str, str | None]) -> None:
        """Set a broker's dynamic values, or with no `node` the cluster's. None removes one."""
        self._lockout.alter(node, values)

    def restart(self, node: Node, stop_seconds: int) -> None:
        """Have systemd restart it, and do not wait. `restarts.Restarts` does it safely."""
        self.hosts.call(node.host, "restart", unit=node.unit, stop_seconds=stop_seconds)

    def end_restart(self, node: Node) -> None:
        self.hosts.call(node.host, "end_restart", unit=node.unit)

    def last_words(self, node: Node) -> str:
        return str(self.hosts.call(node.host, "last_words", unit=node.unit))

    def elect(self, partitions: Sequence[Partition]) -> None:
        self.kafka.elect(partitions)

    def now(self) -> float:
        return time.monotonic()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def discover(self) -> None:
        answers = self._ask_nodes("inspect")
        if refusals := [str(each) for each in answers.values() if isinstance(each, CommandFailed)]:
            advice = "Check production_kafka_unit, production_controller_unit and production_zookeeper_unit."
            raise InputError("\n".join([*refusals, advice]))
        self.processes = {
            name: Process.model_validate(each) for name, each in answers.items() if isinstance(each, dict)
        }
        self.nodes = [self._identify(node) if node.name in self.processes else node for node in self.nodes]

    def _health(self) -> dict[str, Any]:
        try:
            return self.kafka.health(self.kraft)
        except CommandFailed as error:
            if error.kind == TIMED_OUT and (closing := self._lockout.closing()):
                # With the user's own addresses, the listener that closes may not be the admin client's.
                raise self._lockout.explain(
                    closing[0], [str(error)] if self._client.bootstrap else []
                ) from None
            raise

    def _identify(self, node: Node) -> Node:
        process, meta = self.processes[node.name], {}
        if not process.zookeeper:
            meta = properties.parse(
                self.hosts.call(node.host, "read", paths=[process.meta_file])[process.meta_file] or ""
            )
        if "cluster.id" in meta:
            self._cluster_ids[node.name] = meta["cluster.id"]
        return discovery.identify(node, process, meta)

    def _ask_nodes(self, command: str) -> dict[str, Any]:
        return self.hosts.gather(
            command, {node.name: (node.host, {"unit": node.unit}) for node in self.nodes}
        )

    def _zookeeper_modes(self) -> dict[str, str | None]:
        members = [node for node in self.nodes if "zookeeper" in node.roles]
        asks = {}
        for node in members:
            if (
                node.name not in self.processes
                and node.host not in self.hosts.lost
                and (now := self.process(node))
            ):
                self.processes[node.name] = now
            if process := self.processes.get(node.name):
                if (voters := discovery.zookeeper_voters(process)) > len(members):
                    raise InputError(
                        f"{node.host}: {process.config_path} lists {voters} voters, and the group "
                        f"zookeeper has {len(members)}. List them all, or none."
                    )
                address, port = discovery.zookeeper_address(process)
                asks[node.name] = (node.host, {"address": address, "port": port})
        answers = self.hosts.gather("zookeeper_mode", asks)
        if refusal := next((each for each in answers.values() if isinstance(each, CommandFailed)), None):
            raise refusal
        modes = {name: mode for name, mode in answers.items() if isinstance(mode, str)}
        return {node.name: modes.get(node.name) for node in members}


@contextmanager
def opened(
    inventory: Sequence[Host],
    client: Client,
    log_dir: Path,
    lock_for: str | None,
    extensions: Sequence[Module] = (),
) -> Iterator[Cluster]:
    """`lock_for` names the operation. Without it nothing can be changed on a host, and no lock is taken."""
    with ExitStack() as stack:
        hosts = stack.enter_context(Hosts(inventory, log_dir, extensions))
        if lock_for:
            hosts.lock(lock_for)
        cluster = Cluster(hosts, client, log_dir)
        stack.callback(cluster.close)
        cluster.discover()
        yield cluster
