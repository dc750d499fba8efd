"""Starting, stopping and killing a Kafka or ZooKeeper node, under systemd or as a detached process."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import re
import signal
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .cluster_health import Health, wait_until
from .cluster_host import CLEAN_ENVIRONMENT, HostError, Record, read, run, write

MAIN_CLASSES = {"kafka": "kafka.Kafka", "zookeeper": "org.apache.zookeeper.server.quorum.QuorumPeerMain"}
UNIT_DIR = Path("/etc/systemd/system")
_FORMATTER = "kafka.tools.StorageTool"


def processes(*words: str) -> dict[int, list[str]]:
    """The command line of each live process that has one of these arguments."""
    found = {}
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            argv = os.fsdecode((entry / "cmdline").read_bytes()).rstrip("\0").split("\0")
            if any(word in argv for word in words):
                found[int(entry.name)] = argv
    return found


def java_processes(*main_classes: str) -> dict[int, list[str]]:
    return {pid: argv for pid, argv in processes(*main_classes).items() if Path(argv[0]).name == "java"}


def send_signal(pids: Iterable[int], number: int) -> None:
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


def tail(path: Path, size: int) -> bytes:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - size))
        return file.read(size)


def _has_exited(pid: int) -> bool:
    """A dying JVM loses its command line before its last thread lets go of ports and files."""
    try:
        state = (read(f"/proc/{pid}/stat") or ") X").rpartition(") ")[2][0]
        return state == "X" or (state == "Z" and len(list(Path(f"/proc/{pid}/task").iterdir())) == 1)
    except OSError:
        return True


class Service:
    """Kafka or ZooKeeper on this host. Its process is found by its command line, never by a pid file."""

    def __init__(self, config_dir: str, name: str) -> None:
        self.name = name
        self.folder = Path(config_dir, name)
        self.unit = f"brokerlab-{name}.service"

    @property
    def launch(self) -> dict[str, Any]:
        """How it is run: argv, cwd, systemd, and the files that it reads. Empty if unconfigured."""
        return dict(json.loads(read(self.folder / "launch.json") or "{}"))

    def timeout(self, name: str) -> float:
        return float(json.loads((self.folder / "timeouts.json").read_text())[name])

    def health(self) -> Health:
        return Health(Record(str(self.folder.parent)).data["peers"])

    def pid(self) -> int | None:
        return next(iter(self._pids(MAIN_CLASSES[self.name])), None)

    def has_current_files(self) -> bool:
        """Whether its files are as they were when the lab last started it."""
        return read(self.folder / "started") == self._fingerprint()

    def start(self) -> None:
        launch = self.launch
        if self.name == "kafka":
            wait_until(self.health().old_session_problem, self.timeout("health"), "ZooKeeper")
        write(self.folder / "started", self._fingerprint())
        if launch["systemd"]:
            run(["systemctl", "daemon-reload"])
            with contextlib.suppress(HostError):  # it fails for a unit that is not loaded
                run(["systemctl", "reset-failed", self.unit])
            try:
                run(["systemctl", "enable", "--now", self.unit])
            except HostError as error:
                raise HostError(f"{error}\n{self._last_words()}") from None
            wait_until(self._launch_problem, self.timeout("start"), f"systemd to start {self.name}")
            return
        with Path(launch["cwd"], "console.log").open("ab") as console:
            process = subprocess.Popen(
                launch["argv"],
                cwd=launch["cwd"],
                env=CLEAN_ENVIRONMENT,
                stdin=subprocess.DEVNULL,
                stdout=console,
                stderr=console,
                start_new_session=True,
            )
        # Popen returns a moment before the kernel shows the new command line.
        wait_until(
            lambda: None if self.pid() or process.poll() is not None else "it has not run Java yet",
            self.timeout("start"),
            f"{self.name} to start",
        )

    def wait_until_ready(self) -> None:
        """Wait for as long as log recovery may take, but not for a process that has died."""
        pid, health = self.pid(), self.health()

        def problem() -> str | None:
            if pid is None or _has_exited(pid):
                raise HostError(f"{self.name} is not running. Its log ends:\n{self._last_words()}")
            return health.own_problem(self.name)

        wait_until(problem, self.timeout("start"), f"{self.name} to start (kafka_start_timeout)")

    def stop(self) -> None:
        """Ask it to shut down. It is never killed for being slow: that would cost a log recovery."""
        launch, pids = self.launch, self._pids(MAIN_CLASSES[self.name])
        if launch["systemd"]:
            run(["systemctl", "stop", "--no-block", self.unit])
        else:
            send_signal(pids, signal.SIGTERM)
        self._wait_for_exit(pids, self.timeout("stop"), "stop (kafka_stop_timeout)")
        if launch["systemd"]:
            run(["systemctl", "stop", self.unit])

    def kill(self, systemd: bool) -> None:
        """End it at once, and keep it down. This works at any point of a half-done deploy."""
        pids = self._pids(MAIN_CLASSES[self.name], _FORMATTER)
        send_signal(pids, signal.SIGKILL)
        self._wait_for_exit(pids, 120, "die")
        if systemd and (UNIT_DIR / self.unit).exists():
            run(["systemctl", "stop", self.unit])

    def journal(self, lines: int) -> str:
        with contextlib.suppress(HostError, OSError):
            return run(["journalctl", "--no-pager", "--quiet", f"--lines={lines}", f"--unit={self.unit}"])
        return ""

    def _launch_problem(self) -> str | None:
        """systemd returns once it has forked, when the process cannot yet be told by its command line."""
        if self.pid():
            return None
        state = run(["systemctl", "show", "--property=SubState", "--value", self.unit])
        return "it has not run Java yet" if state.strip() == "running" else None

    def _pids(self, *main_classes: str) -> list[int]:
        found = java_processes(*main_classes)
        return [pid for pid, argv in found.items() if Path(argv[-1]).parent == self.folder]

    def _wait_for_exit(self, pids: list[int], seconds: float, verb: str) -> None:
        def problem() -> str | None:
            return next((f"process {pid} is still running" for pid in pids if not _has_exited(pid)), None)

        wait_until(problem, seconds, f"{self.name} to {verb}")

    def _fingerprint(self) -> str:
        texts = [read(path) for path in self.launch.get("reads", [])]
        return hashlib.sha256(json.dumps([self.launch.get("argv"), texts]).encode()).hexdigest()

    def _last_words(self) -> str:
        launch = self.launch
        logs = [Path(launch["cwd"], name) for name in ("server.log", "console.log")]
        texts = [tail(log, 200_000).decode(errors="replace") for log in logs if log.exists()]
        if launch["systemd"]:
            texts.append(self.journal(8))
        # Kafka logs a long shutdown after the fault. Indented lines are stack frames and dumped settings.
        faults = [
            [line for line in text.splitlines() if not re.search(r"^\s|^$| INFO ", line)] for text in texts
        ]
        return "\n".join(line[:400] for lines in faults for line in lines[-8:])
