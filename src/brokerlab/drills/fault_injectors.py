"""The control machine's end of the helpers that stage faults: plugins/module_utils/drill, on each node."""

import threading
from collections.abc import Mapping
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Self

from brokerlab import paths
from brokerlab.cluster.access import Access
from brokerlab.drills.staging import Node
from brokerlab.errors import LabError
from brokerlab.remote.heartbeat import beat_until
from brokerlab.remote.link import Link
from brokerlab.remote.ssh import Connection, RootConnection

# A helper that hears nothing for this long undoes its faults.
SILENCE = 60.0
_BEATS = 12
# Each command has its own limit on the host, and a lost host ends its link.
_TIMEOUT = 86400.0
# Each comes after those that it imports.
_MODULES = (
    "linux", "cluster_host", "cluster_wire", "cluster_health", "cluster_process", "disks/__init__",
    "disks/blank", "disks/fstab", "disks/survey", "disks/plan", "disks/change", "drill/__init__",
    "drill/network", "drill/storage", "drill/faults", "drill/helper",
)  # fmt: skip
# The source comes on stdin, so nothing is installed on a host.
_BOOTSTRAP = """\
import json, sys, types  # brokerlab drill
first = json.loads(sys.stdin.buffer.readline())
for file, source in [("__init__", ""), *first["args"].pop("modules")]:
    path = ("lab/" + file).split("/")
    name = ".".join(part for part in path if part != "__init__")
    module = sys.modules[name] = types.ModuleType(name)
    module.__package__, module.__path__ = ".".join(path[:-1]), []
    exec(compile(source, file + ".py", "exec"), vars(module))
module.serve(first["id"], **first["args"])
"""


class FaultInjectors:
    """A context manager. However it ends, each helper undoes its host's faults before it exits."""

    def __init__(
        self,
        lab: str,
        access: Access,
        config_dirs: Mapping[str, str],
        log_dir: Path,
        silence: float = SILENCE,
    ) -> None:
        self._lab, self._access, self._config_dirs = lab, access, config_dirs
        self._log_dir, self._silence = log_dir, silence
        self._links: dict[str, Link] = {}
        self._closed = threading.Event()

    def __enter__(self) -> Self:
        folder = paths.shipped("plugins", "module_utils")
        modules = [(name, (folder / f"{name}.py").read_text(encoding="utf-8")) for name in _MODULES]
        try:
            for host in self._config_dirs:
                way = self._access.hosts[host]
                reach = Connection() if self._access.cluster.kind == "local" else RootConnection(way.prefix)
                command = reach.command([way.python, "-I", "-S", "-c", _BOOTSTRAP])
                self._links[host] = Link(host, command, self._log_dir / host / "drill.log")
            common = {"modules": modules, "lab": self._lab, "silence": self._silence}
            hellos = {
                host: self.send(host, "hello", config_dir=config_dir, **common)
                for host, config_dir in self._config_dirs.items()
            }
            beat_until(self._closed, self._links.values(), self._silence / _BEATS)
            self.collect(hellos)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        # Not `close`, which would kill a helper that is still undoing.
        for link in self._links.values():
            link.hang_up()

    def send(self, host: str, command: str, /, **args: Any) -> Future[Any]:
        try:
            return self._links[host].send(command, **args)
        except LabError as error:
            lost: Future[Any] = Future()
            lost.set_exception(error)
            return lost

    def call(self, host: str, command: str, /, **args: Any) -> Any:
        return self.collect({host: self.send(host, command, **args)})[host]

    def collect(self, replies: Mapping[str, Future[Any]]) -> dict[str, Any]:
        return {host: self._links[host].wait(reply, _TIMEOUT) for host, reply in replies.items()}

    def survey(self) -> list[Node]:
        found = self.collect({host: self.send(host, "survey") for host in self._links})
        return [Node(host, **found[host.name]) for host in self._access.cluster.hosts if host.name in found]

    def mend(self) -> None:
        """Undo every fault, an earlier drill's too, and return once the cluster is healthy."""
        self.collect({host: self.send(host, "restore") for host in self._links})
        self.call(self._access.cluster.group("kafka_broker")[0].name, "await_health")
