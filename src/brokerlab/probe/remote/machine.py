"""The kernel's counters for CPU, memory, disks and network. Off Linux there are none."""

from __future__ import annotations

import os
from pathlib import Path

SECTOR = 512  # in diskstats, whatever the device's own size


def text(path: Path) -> str:
    """A kernel file's contents; empty if this kernel has no such file, or its process has gone."""
    try:
        return path.read_bytes().decode(errors="surrogateescape")
    except OSError:
        return ""


def cpu(stat: str) -> dict[str, float]:
    """Ticks, from /proc/stat."""
    if not stat:
        return {}
    user, nice, system, idle, iowait, irq, softirq, steal = map(int, stat.split(None, 9)[1:9])
    kernel = system + irq + softirq
    return {
        "cpu.all": user + nice + kernel + idle + iowait + steal,
        "cpu.busy": user + nice + kernel,
        "cpu.system": kernel,
        "cpu.iowait": iowait,
        "cpu.steal": steal,
    }


def pressure(io: str) -> dict[str, float]:
    """From /proc/pressure/io, which not every kernel has."""
    return {"disk.stalled_seconds": int(io.split()[4].partition("=")[2]) / 1e6} if io else {}


def memory(meminfo: str) -> dict[str, float]:
    """Bytes, from /proc/meminfo."""
    kib = {fields[0]: int(fields[1]) for fields in map(str.split, meminfo.splitlines())}
    if "MemAvailable:" not in kib:
        return {}
    return {
        "memory_used_bytes": (kib["MemTotal:"] - kib["MemAvailable:"]) * 1024,
        "page_cache_bytes": (kib.get("Cached:", 0) - kib.get("Shmem:", 0)) * 1024,
        "dirty_bytes": (kib.get("Dirty:", 0) + kib.get("Writeback:", 0)) * 1024,
    }


def disks(diskstats: str, devices: set[str]) -> dict[str, float]:
    """The counters of these devices, from /proc/diskstats."""
    counters: dict[str, float] = {}
    for fields in map(str.split, diskstats.splitlines()):
        if fields[2] in devices:
            reads, _, read, read_ms, writes, _, written, write_ms, _, busy, queue = map(int, fields[3:14])
            found = {
                "reads": reads,
                "writes": writes,
                "read_bytes": read * SECTOR,
                "write_bytes": written * SECTOR,
                "wait_ms": read_ms + write_ms,
                "busy_ms": busy,
                "queue_ms": queue,
            }
            counters.update({f"disk.{name}:{fields[2]}": value for name, value in found.items()})
    return counters


def disks_under(directory: str, root: Path) -> list[str]:
    """The whole disks that hold a directory, below any partition, LVM or RAID."""
    try:
        device = Path(directory).stat().st_dev
        if not os.major(device):  # btrfs and its like give each mount a number that is no device's
            device = Path(_source(device, text(root / "proc/self/mountinfo"))).stat().st_rdev
    except OSError:
        return []
    return whole_disks(root / f"sys/dev/block/{os.major(device)}:{os.minor(device)}")


def whole_disks(device: Path) -> list[str]:
    """The disks at the bottom of a device's folder in /sys."""
    if not device.exists():
        return []
    device = device.resolve()
    if (device / "partition").exists():
        device = device.parent
    return sorted({disk for part in device.glob("slaves/*") for disk in whole_disks(part)}) or [device.name]


def _source(device: int, mountinfo: str) -> str:
    for line in mountinfo.splitlines():
        if line.split()[2] == f"0:{os.minor(device)}":
            return line.partition(" - ")[2].split()[1]
    return "/"


def interfaces(root: Path) -> set[str]:
    """The interfaces that count each packet once: the real ones, or in a container all but loopback."""
    every = [path for path in root.glob("sys/class/net/*") if path.name != "lo"]
    # On Azure, an accelerated interface is the slave of another that counts its traffic too.
    real = [path for path in every if (path / "device").exists() and not (path / "master/device").exists()]
    return {path.name for path in real or every}


def network(dev: str, snmp: str, wanted: set[str]) -> dict[str, float]:
    """From /proc/net/dev and /proc/net/snmp."""
    rows = [line.replace(":", " ").split() for line in dev.splitlines()[2:]]
    # Inside a network namespace, /sys may still list the interfaces outside it.
    rows = [row for row in rows if row[0] in wanted] or [row for row in rows if row[0] != "lo"]
    counters: dict[str, float] = {}
    if rows:
        counters["network.in"] = sum(int(row[1]) for row in rows)
        counters["network.out"] = sum(int(row[9]) for row in rows)
    tcp = [line.split() for line in snmp.splitlines() if line.startswith("Tcp:")]
    if len(tcp) == 2:
        counters["tcp.retransmits"] = int(tcp[1][tcp[0].index("RetransSegs")])
    return counters
