"""Sends a reading each second, and has the commands for the log directories."""

from __future__ import annotations

import base64
import os
import shutil
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from brokerlab.remote.server import at_exit, command, commands, emit, leave

from . import attach, cache, machine
from .cgroup import Cgroup
from .process import BrokerProcess

ROOT = Path("/")
PROC = ROOT / "proc"
_JOBS: dict[str, Callable[..., Any]] = {"flush": cache.flush, "evict": cache.evict, "count": cache.count}


@command
def watch(**setup: Any) -> None:
    """The first command."""
    Probe(setup).serve()


class Probe:
    """A thread for the host and one for JMX, so that a frozen broker delays nothing else."""

    def __init__(self, setup: dict[str, Any]) -> None:
        self._setup = setup
        self._log_dirs: list[str] = setup["log_dirs"]
        self._broker = BrokerProcess(setup["config_file"], ROOT) if setup["config_file"] else None
        self._disks = {folder: machine.disks_under(folder, ROOT) for folder in self._log_dirs}
        self._interfaces = machine.interfaces(ROOT)
        self._cgroups: dict[int, Cgroup] = {}
        self._host_due, self._jmx_due = threading.Event(), threading.Event()
        self._attaching = threading.Lock()
        # The seconds spent waiting for the broker's JVM to answer, and since when, if it has yet to.
        self._silence: tuple[float, float | None] | None = None

    def serve(self) -> None:
        """Add the probe's commands to the helper's, and start the readings."""
        commands["sample"] = self._host_due.set
        commands["job"] = lambda name, arguments: _JOBS[name](self._log_dirs, *arguments)
        # An attach that is under way has files to remove.
        at_exit.append(lambda: self._attaching.acquire(timeout=2 * attach.PATIENCE))
        self._start(self._watch_host)
        if self._broker and self._setup["reader"]:
            self._start(self._watch_jmx, self._broker)

    def _start(self, work: Callable[..., None], *args: Any) -> None:
        def guarded() -> None:
            try:
                work(*args)
            except Exception as error:
                leave(error)

        threading.Thread(target=guarded, daemon=True).start()

    def _say(self, kind: str, **fields: Any) -> None:
        emit({"kind": kind, "sent": time.monotonic(), **fields})

    def _watch_host(self) -> None:
        while True:
            self._host_due.clear()
            reading = self._read_host()
            self._jmx_due.set()
            self._say("host", **reading)
            self._host_due.wait(max(0.0, reading["at"] + 1 - time.monotonic()))

    def _read_host(self) -> dict[str, Any]:
        alive = self._broker.alive() if self._broker else None
        pid = self._broker.pid if self._broker else None
        subject = pid or os.getpid()
        if subject not in self._cgroups:
            self._cgroups = {subject: Cgroup(subject, ROOT)}
        at = time.monotonic()
        counters, gauges = self._broker.read() if self._broker and pid else ({}, {})
        if self._silence:
            waited, asked = self._silence
            counters["broker.silent_seconds"] = waited + (max(0.0, at - asked) if asked else 0.0)
        limited, gauges["cpu_cores"] = self._cgroups[subject].read()
        devices = {device for devices in self._disks.values() for device in devices}
        counters.update(limited)
        counters.update(machine.cpu(machine.text(PROC / "stat")))
        counters.update(machine.disks(machine.text(PROC / "diskstats"), devices))
        counters.update(machine.pressure(machine.text(PROC / "pressure/io")))
        traffic, tcp = machine.text(PROC / "net/dev"), machine.text(PROC / "net/snmp")
        counters.update(machine.network(traffic, tcp, self._interfaces))
        gauges.update(machine.memory(machine.text(PROC / "meminfo")))
        return {
            "at": at,
            "pid": pid,
            "alive": alive,
            "values": {**counters, **gauges},
            "space": self._space(),
            "disks": self._disks,
        }

    def _space(self) -> dict[str, tuple[int, int]]:
        space = {}
        for folder in self._log_dirs:
            # We may be barred from a folder, and still see the filesystem through its parent.
            for path in [Path(folder), *Path(folder).parents]:
                try:
                    usage = shutil.disk_usage(path)
                    space[folder] = (usage.free, usage.total)
                except PermissionError:
                    continue
                except OSError:
                    pass
                break
        return space

    def _watch_jmx(self, broker: BrokerProcess) -> None:
        refused = None
        while True:
            self._jmx_due.wait()
            self._jmx_due.clear()
            pid = broker.pid
            if pid is None:
                self._say("gap", why="its process is not in /proc")
            elif pid != refused:
                try:
                    self._read_jmx(pid)
                    raise attach.AttachError("the reader in its JVM has ended")
                except (attach.AttachError, OSError) as error:
                    self._say("gap", why=str(error))
                    # Each new try could cost the broker a thread dump.
                    refused = None if isinstance(error, attach.NotYetError) else pid

    def _read_jmx(self, pid: int) -> None:
        with self._attaching:
            requests, replies = attach.start_reader(pid, base64.b64decode(self._setup["reader"]))
        with requests, replies:
            requests.write("".join(f"{query}\n" for query in self._setup["queries"]).encode())
            while True:
                waited, asked = self._silence[0] if self._silence else 0.0, time.monotonic()
                self._silence = (waited, asked)
                try:
                    requests.write(b"\n")
                    requests.flush()
                    reply = replies.readline().decode()
                finally:
                    self._silence = (waited + time.monotonic() - asked, None)
                if not reply.endswith("\n"):
                    return
                at, *pairs = reply[:-1].split("\t")
                values = {pairs[n]: float(pairs[n + 1]) for n in range(0, len(pairs), 2)}
                self._say("jmx", at=int(at) / 1e9, pid=pid, values=values)
                self._jmx_due.wait()
                self._jmx_due.clear()
