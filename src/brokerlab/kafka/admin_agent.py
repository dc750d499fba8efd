"""The admin agent: a small JVM, on any host that reaches the brokers, through which Kafka is asked."""

from collections.abc import Sequence
from typing import Any

from brokerlab.kafka.admin import Admin, rows, timed_call
from brokerlab.kafka.fleet import Launch
from brokerlab.kafka.safety import listed
from brokerlab.kafka.view import Partition
from brokerlab.remote.link import CommandFailed, Link

TIMEOUT = 20.0
HEAP_MB = 512
# It shares a host with a broker, so it keeps small.
_FLAGS = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]


class AdminAgent:
    """`admin` makes the usual calls, and `link` takes any other command of the agent."""

    _other_login = ""  # how else to get past a missing permission

    def __init__(
        self, launch: Launch, flags: Sequence[str] = (), timeout: float = TIMEOUT, heap_mb: int = HEAP_MB
    ) -> None:
        self.bootstrap = launch.bootstrap
        self.timeout = timeout  # seconds, for one command
        self.link = self._start(launch, launch.command([f"-Xmx{heap_mb}m", *_FLAGS, *flags]), heap_mb)
        self.admin = Admin(lambda: self.link, timeout)
        file = str(launch.properties_file) if launch.properties_file else None
        try:
            self.link.call("hello", 120, bootstrap=launch.bootstrap, properties_file=file)
        except BaseException:
            self.link.close()
            raise

    def health(self, kraft: bool) -> dict[str, Any]:
        """Raises CommandFailed if the login cannot see every topic, since no check would cover those."""
        health = dict(self.call("cluster_health", self.timeout, kraft=kraft))
        topics = health.pop("topics")
        if faults := _unseen(topics["hidden"], topics["hidden_settings"], self._other_login):
            raise CommandFailed(" ".join(faults), "TopicAuthorizationException")
        return health | {"partitions": rows(topics["partitions"])}

    def elect(self, partitions: Sequence[Partition]) -> None:
        """Ask for each to be led by its first replica."""
        names = [{"topic": each.topic, "partition": each.partition} for each in partitions]
        self.call("elect_leaders", self.timeout, partitions=names)

    def call(self, command: str, timeout: float, /, **args: Any) -> Any:
        return timed_call(self.link, command, timeout, **args)

    def _start(self, launch: Launch, command: Sequence[str], heap_mb: int) -> Link:
        return Link(launch.host, command, launch.log)


def _unseen(hidden: Sequence[str], hidden_settings: Sequence[str], other_login: str) -> list[str]:
    found = []
    if hidden:
        found.append(f"The brokers hold topics that the admin client may not describe: {listed(hidden)}.")
    if hidden_settings:
        found.append(
            f"The admin client may not read the settings of these topics: {listed(hidden_settings)}."
        )
    if found:
        found.append(
            "A restart or a move could take them offline unnoticed. Grant its login Describe and "
            f"DescribeConfigs on every topic (kafka-acls.sh --topic '*'){other_login}."
        )
    return found
