"""Running our Python on hosts. A helper gets its source on stdin, so nothing is installed or left there.

Its modules register commands with brokerlab.remote.server, which serves them.
"""

import json
import threading
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from brokerlab import paths
from brokerlab.errors import LabError
from brokerlab.remote import server
from brokerlab.remote.heartbeat import beat_until
from brokerlab.remote.link import AgentLost, Link
from brokerlab.remote.ssh import Connection

Module = tuple[str, Path]  # its dotted name, and its file

_BEATS = 12  # in each period of silence that would end a helper
_BOOTSTRAP = """\
import json, sys, types  # brokerlab {name}
first = json.loads(sys.stdin.buffer.readline())
for name, source in first.pop("modules"):
    module = sys.modules[name] = types.ModuleType(name)
    module.__package__, module.__path__ = name.rpartition(".")[0], []
    exec(compile(source, name, "exec"), module.__dict__)
sys.modules["brokerlab.remote.server"].serve(0, **first)
"""


def modules_in(folder: Path, package: str, *names: str) -> list[Module]:
    return [(f"{package}.{name}", folder / f"{name.replace('.', '/')}.py") for name in names]


def module_utils(*names: str) -> list[Module]:
    """Code that is shared with the collection's modules."""
    folder = paths.shipped("plugins", "module_utils")
    return modules_in(folder, "ansible_collections.brokerlab.kafka.plugins.module_utils", *names)


@dataclass(frozen=True)
class Program:
    """One kind of helper. `overlap` and `silence` are as in `server.serve`."""

    name: str  # shown in the host's process list
    modules: Sequence[Module]  # each after those that it imports
    overlap: bool = False
    silence: float | None = server.SILENCE

    @cached_property
    def bootstrap(self) -> str:
        return _BOOTSTRAP.format(name=self.name)

    def argv(self, python: str) -> list[str]:
        return [python, "-I", "-S", "-c", self.bootstrap]

    def first_line(self, command: str = "beat", /, **args: Any) -> bytes:
        """What the bootstrap reads: the source, and the first command."""
        sources: dict[str, str] = {}
        for name, file in [(server.__name__, Path(server.__file__)), *self.modules]:
            parts = name.split(".")
            for depth in range(1, len(parts)):
                sources.setdefault(".".join(parts[:depth]), "")
            sources[name] = file.read_text(encoding="utf-8")
        serving = {"first": (command, args), "overlap": self.overlap, "silence": self.silence}
        return json.dumps({"modules": list(sources.items()), **serving}).encode() + b"\n"


class HelperLink(Link):
    """`started` is the reply to the first command."""

    peer = "helper"

    def __init__(self, host: str, command: Sequence[str], first_line: bytes, log: Path | None = None) -> None:
        super().__init__(host, command, log)
        self.started = self._request(0, first_line)

    def _explain(self, status: int) -> AgentLost:
        return self._ended(status)


class Helpers:
    """A helper on each of some hosts, for as long as a `with` block lasts."""

    def __init__(self, program: Program, timeout: float) -> None:
        """`timeout` is the longest wait for a reply."""
        self._program, self._timeout = program, timeout
        self._links: dict[str, HelperLink] = {}
        self._closed = threading.Event()

    def __enter__(self) -> Self:
        if self._program.silence:
            beat_until(self._closed, self._links.values(), self._program.silence / _BEATS)
        try:
            self._start_all()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _start_all(self) -> None:
        """For a subclass that knows its hosts."""

    def start(
        self, host: str, connection: Connection, python: str, first_line: bytes, log: Path | None = None
    ) -> Future[Any]:
        """Returns the reply to the first command."""
        command = connection.command(self._program.argv(python))
        self._links[host] = HelperLink(host, command, first_line, log)
        return self._links[host].started

    def send(self, host: str, command: str, /, **args: Any) -> Future[Any]:
        """Start a command without waiting for it. The loss of a host shows when its reply is awaited."""
        return self._links[host].submit(command, args)

    def wait(self, host: str, reply: Future[Any]) -> Any:
        return self._links[host].wait(reply, self._timeout)

    def call(self, host: str, command: str, /, **args: Any) -> Any:
        return self.wait(host, self.send(host, command, **args))

    def collect(self, replies: Mapping[str, Future[Any]]) -> dict[str, Any]:
        """Each host's result. The first failure is raised."""
        return {host: self.wait(host, reply) for host, reply in replies.items()}

    def call_all(self, hosts: Iterable[str], command: str, /, **args: Any) -> dict[str, Any]:
        """The same command on these hosts at once, with the results as `collect` gives them."""
        return self.collect({host: self.send(host, command, **args) for host in hosts})

    def gather(self, command: str, asks: Mapping[str, tuple[str, Mapping[str, Any]]]) -> dict[str, Any]:
        """Run (host, arguments) under each key, all at once. A failure is returned, as its LabError."""
        replies = {key: (host, self.send(host, command, **args)) for key, (host, args) in asks.items()}
        results = {}
        for key, (host, reply) in replies.items():
            try:
                results[key] = self.wait(host, reply)
            except LabError as error:
                results[key] = error
        return results

    def hang_up(self) -> None:
        """Tell every helper to clean up and exit, without waiting for that."""
        self._closed.set()
        for link in self._links.values():
            link.hang_up()

    def close(self) -> None:
        """Hang up, and kill what has not exited in a few seconds."""
        self.hang_up()
        for link in self._links.values():
            link.close()
