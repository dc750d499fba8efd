"""The control machine's end of one probe."""

import json
import subprocess
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from brokerlab.errors import LabError
from brokerlab.probe import beans
from brokerlab.probe.history import History, Window

SILENCE = 60.0  # seconds without a reading after which a probe is lost
_KEPT = 3600.0  # seconds of readings kept from before the last window asked for


class ProbeLost(LabError):
    """A host's probe has ended, or has stopped answering."""


@dataclass(frozen=True)
class Sample:
    """A host's latest reading. A log directory that cannot be read is left out."""

    free_bytes: dict[str, int]
    total_bytes: dict[str, int]
    dirty_bytes: int | None  # of the whole machine; None off Linux
    broker_alive: bool | None  # None if the host has no broker, or its process is hidden from us
    disks: dict[str, list[str]] = field(default_factory=dict)  # the devices under each log directory


class Link:
    """Starts a probe, and files what it prints."""

    def __init__(self, host: str, command: list[str], first_line: bytes) -> None:
        self.host = host
        self.gap: str | None = None  # why there are no JMX readings
        self._sample: Sample | None = None
        self._history = History()
        self._newest: dict[str, float] = {}
        self._delays: deque[float] = deque(maxlen=240)
        self._answers: list[tuple[Any, str | None]] = []
        self._heard = time.monotonic()
        self._ended = False
        self._news = threading.Condition()
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (close() closes it)
        try:
            # In its own session, Ctrl-C does not end it before we have read the last trial's metrics.
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                start_new_session=True,
            )
        except OSError as error:
            self._errors.close()
            raise ProbeLost(f"Cannot start the metrics probe for {host}: {error}") from None
        self._listener = threading.Thread(target=self._listen, args=(first_line,), daemon=True)
        self._listener.start()

    def latest(self) -> Sample:
        self._wait(lambda: self._sample is not None)
        assert self._sample
        return self._sample

    def wait_for_jmx(self, seconds: float) -> None:
        if not self._wait(lambda: "jmx" in self._newest or self.gap is not None, seconds):
            self.gap = "its JVM has not answered"

    def since(self, moment: float) -> Sample:
        """A reading taken after this moment of our monotonic clock."""
        self._wait(lambda: self._newest["host"] + self._offset() >= moment)
        return self.latest()

    def ask(self, what: str, *arguments: str) -> None:
        self._write(json.dumps({"do": what, "with": arguments}).encode() + b"\n")

    def answer(self) -> tuple[Any, str | None]:
        """Wait for a job to end, and return its result and its error."""
        self._wait(lambda: bool(self._answers))
        return self._answers.pop(0)

    def covers(self, moment: float) -> bool:
        """Whether the readings reach this moment of our monotonic clock."""
        with self._news:
            kinds = ["host"] if self.gap else self._newest
            return min(self._newest[kind] for kind in kinds) + self._offset() >= moment

    def window(self, start: float, seconds: float, deadline: float) -> Window:
        """The readings from `start` on our monotonic clock, waiting until `deadline` for the last."""
        self._wait(lambda: self.covers(start + seconds), deadline - time.monotonic())
        with self._news:
            self._history.forget(start - self._offset() - _KEPT)
            return self._history.window(start - self._offset(), seconds)

    def hang_up(self) -> None:
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()

    def close(self) -> None:
        self.hang_up()
        try:
            self._process.wait(5)
        except subprocess.TimeoutExpired:
            # Under sudo it is not ours to kill. It ends by itself, now that its stdin is closed.
            with suppress(PermissionError):
                self._process.kill()
                self._process.wait()
        self._listener.join(1)
        self._errors.close()

    def _offset(self) -> float:
        """Our clock less the host's, too large by the quickest one-way trip of the last minutes."""
        return min(self._delays)

    def _wait(self, ready: Callable[[], bool], seconds: float = float("inf")) -> bool:
        deadline = time.monotonic() + seconds
        with self._news:
            while True:
                self._check()
                if ready():
                    return True
                if time.monotonic() >= deadline:
                    return False
                self._news.wait(min(1.0, deadline - time.monotonic()))

    def _check(self) -> None:
        if self._ended:
            self._errors.seek(0)
            said = self._errors.read().decode(errors="replace").strip()[-1000:]
            raise ProbeLost(
                f"The metrics probe on {self.host} has ended. Check that the host is up and has Python 3.9 "
                f"or later.{f' It said: {said}' if said else ''}"
            )
        if time.monotonic() - self._heard > SILENCE:
            raise ProbeLost(
                f"The metrics probe on {self.host} has been silent for {SILENCE:.0f} s. "
                "Check that the host is up and its disks answer."
            )

    def _write(self, line: bytes) -> None:
        assert self._process.stdin
        with suppress(OSError, ValueError):  # the listener sees the end too, and the next wait reports it
            self._process.stdin.write(line)
            self._process.stdin.flush()

    def _listen(self, first_line: bytes) -> None:
        assert self._process.stdout
        try:
            self._write(first_line)
            with self._process.stdout as lines:
                for line in lines:
                    # A login script may print something first.
                    _, mark, rest = line.partition(b'{"kind"')
                    if mark and rest.endswith(b"\n"):
                        with self._news:
                            self._file(json.loads(mark + rest))
                            self._news.notify_all()
        finally:
            with self._news:
                self._ended = True
                self._news.notify_all()

    def _file(self, message: dict[str, Any]) -> None:
        kind, now = message["kind"], time.monotonic()
        self._delays.append(now - message["sent"])
        if kind == "done":
            self._answers.append((message["result"], message["error"]))
        elif kind == "gap":
            self.gap = message["why"]
        else:
            self._newest[kind] = message["at"]
            self._history.add(message["at"], beans.with_totals(message["values"]), message["pid"])
        if kind == "jmx":
            self.gap = None
        elif kind == "host":
            self._heard = now
            self._sample = Sample(
                free_bytes={folder: free for folder, (free, _) in message["space"].items()},
                total_bytes={folder: total for folder, (_, total) in message["space"].items()},
                dirty_bytes=message["values"].get("dirty_bytes"),
                broker_alive=message["alive"],
                disks=message["disks"],
            )
