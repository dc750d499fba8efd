"""What a running node uses now, for a plan that lowers a limit. Nothing here changes the host."""

from __future__ import annotations

import contextlib
import ipaddress
import os
import re
import socket
import struct
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

from brokerlab.production.remote import state, units
from brokerlab.remote.server import Refused, command

_ESTABLISHED = "01"
_BATCH_HEAD = struct.Struct(">qi")  # its first offset, and the length of the rest
_INDEX_ENTRY = struct.Struct(">ii")  # an offset, and the position of its batch
_SEGMENTS, _ENTRIES, _STRETCHES, _BATCHES = 2, 8192, 16, 4096
_SECONDS = 20.0
# The old generation and the survivor spaces, or the whole heap of a collector that has no generations.
_KEPT = re.compile(r"sun\.gc\.generation\.(1\.space\.0|0\.space\.[12])\.used")


def _process(unit: str) -> Path:
    pid = units.pid_of(unit)
    if pid is None:
        raise Refused(f"{unit} has stopped")
    return Path(f"/proc/{pid}")


@command
def memory_maps(unit: str) -> int:
    with (_process(unit) / "maps").open("rb") as lines:
        return sum(1 for _ in lines)


@command
def host_open_files() -> int:
    return int(Path("/proc/sys/fs/file-nr").read_text().split()[0])


@command
def connections(unit: str, ports: list[int]) -> dict[str, int]:
    """By the client's address, those that are open to these ports in the node's network."""
    process = _process(unit)
    return count_connections([state.text(process / "net" / name) or "" for name in ("tcp", "tcp6")], ports)


def count_connections(tables: list[str], ports: list[int]) -> dict[str, int]:
    rows = (line.split() for table in tables for line in table.splitlines()[1:])
    ours = (row for row in rows if row[3] == _ESTABLISHED and int(row[1].partition(":")[2], 16) in ports)
    return dict(Counter(_address(row[2].partition(":")[0]) for row in ours))


def _address(digits: str) -> str:
    """The kernel prints an address as 32-bit words in the host's byte order."""
    words = (int(digits[at : at + 8], 16).to_bytes(4, sys.byteorder) for at in range(0, len(digits), 8))
    address = ipaddress.ip_address(b"".join(words))
    return str(getattr(address, "ipv4_mapped", None) or address)


@command
def addresses(names: list[str]) -> dict[str, str]:
    """As the broker resolves the hosts in its overrides. One that has no address is left out."""
    found = {}
    for name in names:
        with contextlib.suppress(OSError, UnicodeError):
            answers = socket.getaddrinfo(name.strip("[]"), None)
            found[name] = str(min(answers, key=lambda answer: answer[0] != socket.AF_INET)[4][0])
    return found


@command
def kept_heap(unit: str) -> int:
    """The bytes that have outlived a collection, from the counters that jstat reads."""
    process = _process(unit)
    mapped = re.search(r" (/\S*/hsperfdata_[^/\n]+/\d+)$", state.text(process / "maps") or "", re.MULTILINE)
    if not mapped:
        raise Refused("its JVM keeps no hsperfdata file, as with -XX:+PerfDisableSharedMem")
    with (process / "root" / mapped[1].lstrip("/")).open("rb") as file:
        return kept_in(file.read(4 << 20))


def kept_in(counters: bytes) -> int:
    kept = []
    with contextlib.suppress(struct.error, IndexError):
        order = "<" if counters[4] else ">"
        at, entries = struct.unpack_from(f"{order}ii", counters, 24)
        for _ in range(entries):
            length, name_at, _, _, data_at = struct.unpack_from(f"{order}iiiii", counters, at)
            if _KEPT.fullmatch(counters[at + name_at : at + data_at].partition(b"\0")[0].decode("latin-1")):
                kept.append(struct.unpack_from(f"{order}q", counters, at + data_at)[0])
            at += length
    if not kept:
        raise Refused("its JVM's counters do not give the heap's size")
    return int(sum(kept))


@command
def largest_batches(log_dirs: list[str]) -> dict[str, Any]:
    """By topic, the largest record batch near the end of its logs. Those written last are read first."""
    deadline = time.monotonic() + _SECONDS
    folders = [each for path in log_dirs for each in Path(path).iterdir() if re.search(r"-\d+$", each.name)]
    folders = [each for each in folders if not each.name.startswith("__cluster_metadata-")]
    largest: dict[str, int] = {}
    read = 0
    for folder in sorted(folders, key=_written, reverse=True):
        if time.monotonic() > deadline:
            break
        topic = folder.name.rpartition("-")[0]
        for segment in sorted(folder.glob("*.log"))[-_SEGMENTS:]:
            # Retention can delete it at any moment.
            with contextlib.suppress(FileNotFoundError):
                largest[topic] = max(largest.get(topic, 0), _largest_in(segment))
        read += 1
    return {"by_topic": largest, "read": read, "partitions": len(folders)}


def _written(folder: Path) -> float:
    """When it last began a segment."""
    try:
        return folder.stat().st_mtime
    except FileNotFoundError:
        return 0.0


def _largest_in(segment: Path) -> int:
    """Kafka indexes a batch every few kilobytes, so the large ones are where entries lie furthest apart."""
    largest = 0
    with segment.open("rb", buffering=0) as file:
        marks = [*_last_positions(segment.with_suffix(".index")), os.fstat(file.fileno()).st_size]
        stretches = sorted((marks[n + 1] - marks[n], marks[n]) for n in range(len(marks) - 1))
        for length, start in stretches[-_STRETCHES:]:
            at = start
            for _ in range(_BATCHES):
                head = os.pread(file.fileno(), _BATCH_HEAD.size, at) if at < start + length else b""
                rest = _BATCH_HEAD.unpack(head)[1] if len(head) == _BATCH_HEAD.size else 0
                at += _BATCH_HEAD.size + rest
                if rest <= 0 or at > marks[-1]:
                    break
                largest = max(largest, _BATCH_HEAD.size + rest)
    return largest


def _last_positions(index: Path) -> list[int]:
    size = _INDEX_ENTRY.size
    with index.open("rb", buffering=0) as file:
        # The index of the newest segment is made at its full size, and has zeros after its last entry.
        low, high = 0, os.fstat(file.fileno()).st_size // size
        while low < high:
            middle = (low + high) // 2
            low, high = (
                (middle + 1, high) if any(os.pread(file.fileno(), size, middle * size)) else (low, middle)
            )
        first = max(0, low - _ENTRIES)
        entries = os.pread(file.fileno(), (low - first) * size, first * size)
    return [0] * (first == 0) + [position for _, position in _INDEX_ENTRY.iter_unpack(entries)]
