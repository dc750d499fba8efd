"""Finding the broker's process, and what it uses."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

from .machine import text


class BrokerProcess:
    """The JVM that has the broker's properties file on its command line, through any restart."""

    def __init__(self, config_file: str, root: Path) -> None:
        self._config_file = config_file
        self._proc = root / "proc"
        self.pid: int | None = None

    def alive(self) -> bool | None:
        """Look for it again. None if this user cannot see other users' processes."""
        if not (self._proc / "self").exists():
            return self._listed_by_ps()
        if self.pid is None or not self._is_broker(self.pid):
            pids = (int(entry.name) for entry in self._proc.iterdir() if entry.name.isdigit())
            self.pid = next(filter(self._is_broker, pids), None)
        if self.pid is not None:
            return True
        return False if text(self._proc / "1/stat") else None

    def read(self) -> tuple[dict[str, float], dict[str, float]]:
        """Its counters and its gauges."""
        fields = text(self._proc / f"{self.pid}/stat").rpartition(")")[2].split()
        if not fields:
            return {}, {}
        return (
            {"broker.cpu_seconds": (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")},
            {"broker_rss_bytes": int(fields[21]) * os.sysconf("SC_PAGE_SIZE")},
        )

    def _is_broker(self, pid: int) -> bool:
        argv = text(self._proc / f"{pid}/cmdline").split("\0")
        # A start script, or a tool such as the storage formatter, may name the same file.
        is_server = any(argument.endswith((".Kafka", ".SupportedKafka")) for argument in argv)
        return Path(argv[0]).name == "java" and is_server and self._config_file in argv

    def _listed_by_ps(self) -> bool | None:
        try:
            listing = subprocess.run(["ps", "-axww", "-o", "command="], capture_output=True, check=True)
        except (OSError, subprocess.CalledProcessError):
            return None
        return os.fsencode(self._config_file) in listing.stdout
