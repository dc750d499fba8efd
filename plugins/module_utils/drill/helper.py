"""A drill's helper on one node. It stages the faults, and undoes them if the control machine goes away.

Its other end is brokerlab.drills.fault_injectors. Each command is a JSON line, and runs on its own thread.
"""

from __future__ import annotations

import contextlib
import fcntl
import json
import os
import queue
import shutil
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..cluster_health import wait_until
from ..cluster_host import HostError, Record
from . import network
from .faults import Faults

_CHANGES = (
    "kill", "stop", "freeze", "cut_off", "power_cut", "fail_disk", "fill_disk", "replace_disk", "wipe",
    "repair_disks", "restore",
)  # fmt: skip
_PATIENCE = 1800


class Helper:
    def __init__(self, config_dir: str, lab: str) -> None:
        record = Record(config_dir).data
        if record.get("lab") != lab or not record.get("services"):
            raise HostError(f"The lab {lab} has no node here. Drills run only on a cluster that it deployed.")
        # Held until this process ends. An earlier drill's helper may still be undoing its faults.
        self._claim = os.open(config_dir, os.O_RDONLY)
        wait_until(self._rival, _PATIENCE, "this host")
        self._faults = Faults(config_dir)
        self._health = next(iter(self._faults.services.values())).health()
        self._changing = threading.Lock()
        self._commands: dict[str, Callable[..., Any]] = {
            "beat": lambda: None,
            "survey": self._survey,
            "view": self._view,
            "stored": self._stored,
            "leads": self._health.leads,
            "problem": self._health.cluster_problem,
            "await_health": self._await_health,
        }

    def do(self, command: str, args: dict[str, Any]) -> Any:
        if command not in _CHANGES:
            return self._commands[command](**args)
        with self._changing:
            return getattr(self._faults, command)(**args)

    def leave(self) -> None:
        # The lock is kept, so that no command still on its way can stage a fault after this.
        self._changing.acquire()
        if self._faults.journal:
            self._faults.restore()

    def _rival(self) -> str | None:
        try:
            fcntl.flock(self._claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return "another drill is at work on it"
        return None

    def _survey(self) -> dict[str, Any]:
        systemd = next(iter(self._faults.services.values())).launch["systemd"]
        free = [shutil.disk_usage(folder).free for folder in self._faults.asked("data_dirs")]
        return {
            "disks": len(self._faults.asked("mounts")),
            "free_bytes": min(free) * len(free),
            "firewall_obstacle": network.obstacle() if systemd else "it is a local lab",
        }

    def _view(self) -> list[Any]:
        """Every partition, as this host's broker knows it."""
        return list(self._health.brokers[self._health.node_id].metadata().partitions)

    def _stored(self, topic: str) -> list[dict[str, int]]:
        """For each log directory, the bytes of each of the topic's partitions. A failed one holds none."""
        found: list[dict[str, int]] = []
        for folder in self._faults.asked("data_dirs"):
            found.append({})
            with contextlib.suppress(OSError):
                for partition in Path(folder).glob(f"{topic}-*[0-9]"):
                    found[-1][partition.name] = sum(log.stat().st_size for log in partition.glob("*.log"))
        return found

    def _await_health(self) -> None:
        seconds = next(iter(self._faults.services.values())).timeout("health")
        wait_until(self._health.cluster_problem, seconds, "a healthy cluster (kafka_health_timeout)")


_speaking = threading.Lock()


def _answer(number: int, work: Callable[[], Any]) -> None:
    try:
        reply = {"id": number, "result": work()}
    except Exception as error:
        reply = {"id": number, "error": str(error), "kind": type(error).__name__}
        if not isinstance(error, (HostError, OSError)):
            with contextlib.suppress(OSError):
                traceback.print_exc()
    with _speaking, contextlib.suppress(OSError):
        print(json.dumps(reply), flush=True)


def _listen(lines: queue.SimpleQueue[bytes]) -> None:
    for line in sys.stdin.buffer:
        lines.put(line)
    lines.put(b"")


def serve(first_id: int, config_dir: str, lab: str, silence: float) -> None:
    """Until stdin closes, or nothing has come for `silence` seconds, as when a laptop's lid is shut."""
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    helpers: list[Helper] = []
    os.umask(0o022)
    os.chdir("/")
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: lines.put(b""))
    threading.Thread(target=_listen, args=[lines], daemon=True).start()
    _answer(first_id, lambda: helpers.append(Helper(config_dir, lab)))
    if not helpers:
        os._exit(1)

    def handle(request: dict[str, Any]) -> None:
        _answer(request["id"], lambda: helpers[0].do(request["command"], request["args"]))

    try:
        with contextlib.suppress(queue.Empty):
            while (line := lines.get(timeout=silence)).endswith(b"\n"):
                threading.Thread(target=handle, args=[json.loads(line)], daemon=True).start()
    finally:
        _answer(0, helpers[0].leave)
        os._exit(0)
