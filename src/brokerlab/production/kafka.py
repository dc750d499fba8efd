"""The admin agent: a small JVM, on a broker or on the control machine, through which Kafka is asked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from brokerlab import paths
from brokerlab.agents.admin import Admin
from brokerlab.agents.fleet import Launch
from brokerlab.agents.link import Link
from brokerlab.errors import InputError
from brokerlab.lab.push import push
from brokerlab.production import credentials, properties
from brokerlab.production.discovery import Process
from brokerlab.production.hosts import Hosts
from brokerlab.production.inventory import Client
from brokerlab.production.model import Node, Partition
from brokerlab.reach import AsRoot, Reach
from brokerlab.tools import agent, java

TIMEOUT = 20.0
# It shares a host with a broker, so it keeps small.
_FLAGS = ["-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
_BECOME = (
    "import os,pwd,sys;u=pwd.getpwuid(int(sys.argv[1]));os.initgroups(u.pw_name,u.pw_gid);"
    "os.setgid(u.pw_gid);os.setuid(u.pw_uid);os.chdir(sys.argv[2]);os.execv(sys.argv[3],sys.argv[3:])"
)


@dataclass(frozen=True)
class _AsOwner(AsRoot):
    """Runs as the broker's user and in its folder, where its key stores can be read."""

    become: tuple[str, ...] = ()

    def command(self, argv: Sequence[str]) -> list[str]:
        return super().command([*self.become, *argv])


class Kafka:
    """`admin` makes the usual calls, and `link` takes any other command of the agent."""

    def __init__(self, launch: Launch, flags: Sequence[str] = (), timeout: float = TIMEOUT) -> None:
        self.timeout = timeout  # seconds, for one command
        self.link = Link(launch.host, launch.command([*_FLAGS, *flags]), launch.log)
        self.admin = Admin(lambda: self.link)
        file = str(launch.properties_file) if launch.properties_file else None
        try:
            self.link.call("hello", 120, bootstrap=launch.bootstrap, properties_file=file)
        except BaseException:
            self.link.close()
            raise

    def health(self, kraft: bool) -> dict[str, Any]:
        return dict(self._call("cluster_health", kraft=kraft))

    def elect(self, partitions: Sequence[Partition]) -> None:
        """Ask for each to be led by its first replica."""
        names = [{"topic": each.topic, "partition": each.partition} for each in partitions]
        self._call("elect_leaders", partitions=names)

    def _call(self, command: str, **args: Any) -> Any:
        return self.link.call(command, self.timeout + 30, timeout_ms=int(self.timeout * 1000), **args)


def start_agent(
    client: Client, brokers: Sequence[tuple[Node, Process]], hosts: Hosts, log_dir: Path
) -> Kafka:
    """On the host that `client` names, or else the first broker whose Java is recent enough."""
    bootstrap = client.bootstrap or ",".join(
        credentials.address_of(process.settings, node.host) for node, process in brokers
    )
    able = [
        pair
        for pair in brokers
        if pair[1].java_release >= java.OLDEST and client.admin_host in ("", pair[0].host)
    ]
    able = [pair for pair in able if hosts.inventory[pair[0].host].prefix]
    if not able:
        if client.admin_host not in ("", "localhost"):
            raise InputError(
                f"production_admin_host: {client.admin_host} is not a running broker with SSH and "
                f"Java {java.OLDEST} or later. Name one that is, or localhost."
            )
        return _start_here(client, bootstrap, brokers[0][1].settings, log_dir)
    node, process = able[0]
    host = hosts.inventory[node.host]
    if client.client_properties:
        text = hosts.call(node.host, "read", paths=[client.client_properties])[client.client_properties]
        if text is None:
            raise InputError(
                f"production_client_properties: {node.host} has no file {client.client_properties}."
            )
    else:
        text = properties.render(credentials.client_settings(process.settings, _jaas(node, process, hosts)))
    folder = hosts.call(node.host, "scratch", owner=process.uid, files={"client.properties": text})
    jars, _ = push(AsRoot(host.prefix), agent.jars(), folder)
    become = (host.python, "-I", "-S", "-c", _BECOME, str(process.uid), process.folder)
    launch = Launch(
        host=node.host,
        reach=_AsOwner(host.prefix, become),
        java=process.java,
        jars=jars,
        kafka_libs=None,
        work_dir=folder,
        bootstrap=bootstrap,
        properties_file=f"{folder}/client.properties",
        log=log_dir / node.host / "agent.log",
    )
    return Kafka(launch, [flag for flag in process.jvm_flags if flag.startswith("-Djava.security.krb5.")])


def _start_here(client: Client, bootstrap: str, settings: Mapping[str, str], log_dir: Path) -> Kafka:
    file = paths.typed(client.client_properties) if client.client_properties else None
    if file is None and credentials.protocol_of(settings) != "PLAINTEXT" and not client.bootstrap:
        raise InputError(
            "The admin client runs on this machine, and the brokers ask for TLS or SASL. "
            "Set production_client_properties to a client's properties file here."
        )
    if file and not file.is_file():
        raise InputError(f"production_client_properties: this machine has no file {file}.")
    log = log_dir / "localhost" / "agent.log"
    return Kafka(Launch("localhost", Reach(), java.java(), agent.jars(), None, log_dir, bootstrap, file, log))


def _jaas(node: Node, process: Process, hosts: Hosts) -> str | None:
    prefix = "-Djava.security.auth.login.config="
    named = [
        process.path(flag.removeprefix(prefix).lstrip("="))
        for flag in process.jvm_flags
        if flag.startswith(prefix)
    ]
    return hosts.call(node.host, "read", paths=named[-1:])[named[-1]] if named else None
