"""A drill's helper on one node. It stages the faults, and undoes them if the control machine goes away.

Its other end is brokerlab.drills.fault_injectors. Each command runs on its own thread.
"""

from __future__ import annotations

import contextlib
import fcntl
import os
import shutil
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from brokerlab.remote import server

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
        service = next(iter(self._faults.services.values()))
        health = service.health()
        self._changing = threading.Lock()
        self.commands: dict[str, Callable[..., Any]] = {
            **{name: partial(self._change, name) for name in _CHANGES},
            "survey": self._survey,
            "stored": self._stored,
            "zookeeper_mode": partial(health.zookeeper_mode, health.zookeeper_id),
            "health_timeout": partial(service.timeout, "health"),
        }

    def _change(self, name: str, /, **args: Any) -> Any:
        with self._changing:
            return getattr(self._faults, name)(**args)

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

    def _stored(self, topic: str) -> list[dict[str, int]]:
        """For each log directory, the bytes of each of the topic's partitions. A failed one holds none."""
        found: list[dict[str, int]] = []
        for folder in self._faults.asked("data_dirs"):
            found.append({})
            with contextlib.suppress(OSError):
                for partition in Path(folder).glob(f"{topic}-*[0-9]"):
                    found[-1][partition.name] = sum(log.stat().st_size for log in partition.glob("*.log"))
        return found


@server.command
def claim(config_dir: str, lab: str) -> None:
    """The first command. The others exist only once the host is known to be this lab's, and free."""
    server.expected_errors.append(HostError)
    helper = Helper(config_dir, lab)
    server.at_exit.append(helper.leave)
    server.commands.update(helper.commands)
