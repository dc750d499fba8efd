"""The CPU use, limit and throttling of the cgroup that bounds a process, on cgroup v1 and v2."""

from __future__ import annotations

import os
from pathlib import Path, PurePosixPath

from .machine import text

_CONTAINER_MARKS = ("run/systemd/container", ".dockerenv", "run/.containerenv")


class Cgroup:
    """The cgroups of one process, from its own up to the highest that is visible."""

    def __init__(self, pid: int, root: Path) -> None:
        membership, mounts = text(root / f"proc/{pid}/cgroup"), text(root / "proc/self/mountinfo")
        self._cpu = _lineage("cpu", membership, mounts, root) or _lineage("", membership, mounts, root)
        self._accounts = _lineage("cpuacct", membership, mounts, root)
        self._contained = any((root / mark).exists() for mark in _CONTAINER_MARKS)
        self._pid = pid

    def read(self) -> tuple[dict[str, float], float]:
        """The counters, and the cores allowed. No counters means that the machine's are the right ones."""
        cores = float(self._affinity())
        # Read each time, since a limit can be set on a running process.
        limits = [(limit, name) for name, folder in self._cpu.items() if (limit := _limit(folder))]
        limit, name = min(limits, default=(cores, "."))
        if name not in self._cpu or not (limits or self._contained):
            return {}, cores
        stat = dict(line.split() for line in text(self._cpu[name] / "cpu.stat").splitlines())
        counters: dict[str, float] = {}
        if "usage_usec" in stat:
            counters["cgroup.cpu_seconds"] = int(stat["usage_usec"]) / 1e6
        elif name in self._accounts and (used := text(self._accounts[name] / "cpuacct.usage")):
            counters["cgroup.cpu_seconds"] = int(used) / 1e9
        if limits and "nr_periods" in stat:
            counters["cgroup.periods"] = int(stat["nr_periods"])
            counters["cgroup.throttled"] = int(stat["nr_throttled"])
        return counters, min(limit, cores)

    def _affinity(self) -> int:
        try:
            return len(os.sched_getaffinity(self._pid))
        except (AttributeError, OSError):
            return os.cpu_count() or 1


def _lineage(controller: str, membership: str, mountinfo: str, root: Path) -> dict[str, Path]:
    """The folders of a process's cgroup and its ancestors, by path below the mount. "" asks for v2."""
    rows = [line.split(":", 2) for line in membership.splitlines()]
    own = next((PurePosixPath(row[2]) for row in rows if controller in row[1].split(",")), None)
    for line in mountinfo.splitlines():
        mount, filesystem = line.split(), line.partition(" - ")[2].split()
        wanted = "cgroup" if controller else "cgroup2"
        if own and filesystem[0] == wanted and controller in ["", *filesystem[-1].split(",")]:
            below = own.relative_to(mount[3]) if own.is_relative_to(mount[3]) else PurePosixPath()
            return {str(path): root / mount[4].lstrip("/") / path for path in [below, *below.parents]}
    return {}


def _limit(folder: Path) -> float | None:
    quota, _, period = (text(folder / "cpu.max") or text(folder / "cpu.cfs_quota_us")).strip().partition(" ")
    if not quota.isdigit():
        return None
    period = period or text(folder / "cpu.cfs_period_us")
    return int(quota) / int(period) if period else None
