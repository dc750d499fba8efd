"""One agent process, spoken to in JSON lines over its stdin and stdout."""

import contextlib
import itertools
import json
import queue
import subprocess
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from brokerlab.errors import LabError

_REPLY = b'{"id":'
_EXIT_SECONDS = 5
# What a JVM exits with under -XX:+ExitOnOutOfMemoryError.
_OUT_OF_MEMORY = 3


class AgentLost(LabError):
    """An agent died, or stopped answering."""


class AgentOutOfMemory(AgentLost):
    """An agent's heap was too small for what it was asked to do."""


class CommandFailed(LabError):
    """A living agent could not do what it was asked. `kind` is the Java exception's simple name."""

    def __init__(self, message: str, kind: str = "") -> None:
        super().__init__(message)
        self.kind = kind


class Link:
    """Commands may overlap: each runs on a thread of its own in the agent, and replies carry its id."""

    def __init__(self, host: str, command: Sequence[str], log: Path) -> None:
        self.host = host
        self._log = log
        self._ids = itertools.count(1)
        self._waiting: dict[int, Future[Any]] = {}
        self._lock = threading.Lock()
        self._lost: AgentLost | None = None
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("ab") as errors:
            self._log_start = errors.tell()
            try:
                # Its own session, so that Ctrl-C reaches us alone and we can still clean up through it.
                self._process = subprocess.Popen(
                    command,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=errors,
                    start_new_session=True,
                )
            except OSError as error:
                raise AgentLost(
                    f"Cannot start the agent on {host}: {command[0]}: {error.strerror}."
                ) from None
        self._reader = threading.Thread(target=self._read, name=f"from {host}", daemon=True)
        self._reader.start()
        # Written from a thread, so that a full pipe to a stuck agent cannot outlast a timeout.
        threading.Thread(target=self._write, name=f"to {host}", daemon=True).start()

    @property
    def pid(self) -> int:
        """The process on this machine: the JVM, or the ssh client that leads to it."""
        return self._process.pid

    def send(self, command: str, /, **args: Any) -> Future[Any]:
        """Start a command without waiting for it."""
        reply: Future[Any] = Future()
        with self._lock:
            if self._lost:
                raise self._lost
            number = next(self._ids)
            self._waiting[number] = reply
        self._outbox.put(json.dumps({"id": number, "command": command, "args": args}).encode() + b"\n")
        return reply

    def wait(self, reply: Future[Any], timeout: float) -> Any:
        try:
            return reply.result(timeout)
        except TimeoutError:
            raise AgentLost(
                f"The agent on {self.host} did not answer for {timeout:.0f} s. "
                f"Check that the host is up and has memory to spare. Its log is {self._log}."
            ) from None

    def call(self, command: str, timeout: float = 60, /, **args: Any) -> Any:
        """Run a command and return its result."""
        return self.wait(self.send(command, **args), timeout)

    def hang_up(self) -> None:
        """Close the agent's stdin, which makes it end its children and exit."""
        self._outbox.put(None)

    def close(self) -> None:
        self.hang_up()
        try:
            self._process.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._reader.join(_EXIT_SECONDS)

    def _write(self) -> None:
        assert self._process.stdin
        # A broken pipe means that the agent is gone, which the reader reports.
        with contextlib.suppress(OSError), self._process.stdin as pipe:
            while line := self._outbox.get():
                pipe.write(line)
                pipe.flush()

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe:
            for line in pipe:
                # The JVM and login scripts write to stdout too, and may not end their last line.
                noise, mark, rest = line.partition(_REPLY)
                if not (mark and self._deliver(mark + rest)):
                    noise = line
                if noise.strip():
                    with contextlib.suppress(OSError), self._log.open("ab") as log:
                        log.write(noise)
        lost = self._explain(self._process.wait())
        with self._lock:
            self._lost = lost
            orphans, self._waiting = self._waiting, {}
        for reply in orphans.values():
            reply.set_exception(lost)

    def _deliver(self, line: bytes) -> bool:
        try:
            message = json.loads(line)
            with self._lock:
                reply = self._waiting.pop(message["id"])
        except (ValueError, KeyError):
            return False
        if "error" in message:
            reply.set_exception(CommandFailed(f"{self.host}: {message['error']}", message["kind"]))
        else:
            reply.set_result(message.get("result"))
        return True

    def _explain(self, status: int) -> AgentLost:
        if status == _OUT_OF_MEMORY:
            return AgentOutOfMemory(
                f"The agent on {self.host} ran out of memory. Give it more with client_jvm.heap, "
                "or lower producer.buffer.memory or the number of clients on each load host."
            )
        last_words = ""
        with contextlib.suppress(OSError), self._log.open("rb") as log:
            log.seek(max(self._log_start, self._log.stat().st_size - 600))
            last_words = "\n".join(log.read().decode(errors="replace").strip().splitlines()[-4:])
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        ending = f", and ends:\n{last_words}" if last_words else "."
        return AgentLost(f"The agent on {self.host} {how}. Its log is {self._log}{ending}")
