"""The control machine's end of the helper on each host, and the lock that the helpers hold."""

import getpass
import os
import socket
import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from brokerlab.errors import LabError
from brokerlab.production.inventory import Host
from brokerlab.remote.heartbeat import beat_until
from brokerlab.remote.link import CommandFailed, Link
from brokerlab.remote.ssh import RootConnection

Module = tuple[str, Path]  # its dotted name, and its file

_REMOTE = Path(__file__).with_name("remote")
_PACKAGE = "brokerlab.production.remote"
_TIMEOUT = 90.0
_HEARTBEAT = 10.0
# The helper's source comes on stdin, so nothing has to be installed on a host.
_BOOTSTRAP = """\
import json, sys, types  # brokerlab helper
request = json.loads(sys.stdin.buffer.readline())
for name, source in request["args"]["modules"]:
    module = sys.modules[name] = types.ModuleType(name)
    module.__package__, module.__path__ = name.rpartition(".")[0], []
    exec(compile(source, name, "exec"), module.__dict__)
sys.modules["brokerlab.production.remote.server"].serve(request["id"])
"""


class Locked(LabError):
    """Another operation is at work on this cluster."""


def modules_in(folder: Path, package: str, *names: str) -> list[Module]:
    return [(f"{package}.{name}", folder / f"{name}.py") for name in names]


def _sources(modules: Sequence[Module]) -> list[tuple[str, str]]:
    """Each module's source, after an empty one for every package above it."""
    sources: dict[str, str] = {}
    for name, file in modules:
        parts = name.split(".")
        for depth in range(1, len(parts)):
            sources.setdefault(".".join(parts[:depth]), "")
        sources[name] = file.read_text(encoding="utf-8")
    return list(sources.items())


class Hosts:
    """A context manager. `extensions` are more modules for the helper, each after those that it imports."""

    def __init__(self, hosts: Sequence[Host], log_dir: Path, extensions: Sequence[Module] = ()) -> None:
        self.inventory = {host.name: host for host in hosts}
        self.lost: dict[str, str] = {}  # why each host cannot be reached
        self._log_dir = log_dir
        self._extensions = extensions
        self._links: dict[str, Link] = {}
        self._closed = threading.Event()

    def __enter__(self) -> Self:
        modules = _sources([*modules_in(_REMOTE, _PACKAGE, "server", "state", "units"), *self._extensions])
        try:
            for name, host in self.inventory.items():
                command = RootConnection(host.prefix).command([host.python, "-I", "-S", "-c", _BOOTSTRAP])
                self._links[name] = Link(name, command, self._log_dir / name / "helper.log")
            beat_until(self._closed, self._links.values(), _HEARTBEAT)
            self.majority("start", modules=modules)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        for link in self._links.values():
            link.hang_up()
        for link in self._links.values():
            link.close()

    def lock(self, purpose: str) -> None:
        """Keep other operations out until this one ends, however it ends."""
        who = f"{getpass.getuser()} on {socket.gethostname()} (process {os.getpid()})"
        holder = f"a {purpose} that {who} began at {datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC"
        # Always in the same order, so that of two that start together, one gets them all.
        for host in sorted(self.inventory.keys() - self.lost.keys()):
            if other := self.call(host, "lock", holder=holder):
                raise Locked(f"The cluster is locked by {other}. Wait for it, or stop it.")

    def call(self, host: str, command: str, /, **args: Any) -> Any:
        if host in self.lost:
            raise LabError(self.lost[host])
        return self._wait(host, self._links[host].send(command, **args))

    def gather(self, command: str, asks: Mapping[str, tuple[str, Mapping[str, Any]]]) -> dict[str, Any]:
        """Run (host, arguments) under each key, all at once. A failure is returned, as its LabError."""
        replies: dict[str, Any] = {}
        for key, (host, args) in asks.items():
            try:
                if host in self.lost:
                    raise LabError(self.lost[host])
                replies[key] = self._links[host].send(command, **args)
            except LabError as error:
                self.lost.setdefault(host, str(error))
                replies[key] = error
        return dict(self._collect(replies, asks))

    def majority(self, command: str, /, **args: Any) -> dict[str, Any]:
        """Run a command everywhere. More than half of the hosts must succeed; theirs are the results."""
        answers = self.gather(command, {host: (host, args) for host in self.inventory})
        good = {host: answer for host, answer in answers.items() if not isinstance(answer, LabError)}
        if len(good) <= len(self.inventory) // 2:
            reasons = "\n".join(str(answer) for host, answer in answers.items() if host not in good)
            raise LabError(
                f"Only {len(good)} of {len(self.inventory)} hosts answer, and the lock and journal need more "
                f"than half. Each needs SSH with a key, Python 3.9, and sudo without a password.\n{reasons}"
            )
        return good

    def _collect(
        self, replies: Mapping[str, Any], asks: Mapping[str, tuple[str, Any]]
    ) -> Iterator[tuple[str, Any]]:
        for key, reply in replies.items():
            try:
                yield key, self._wait(asks[key][0], reply) if isinstance(reply, Future) else reply
            except LabError as error:
                yield key, error

    def _wait(self, host: str, reply: Future[Any]) -> Any:
        try:
            return self._links[host].wait(reply, _TIMEOUT)
        except CommandFailed:
            raise
        except LabError as error:
            # Its lock may have gone with it, so it is not asked again in this run.
            self.lost[host] = str(error)
            raise
