"""Failing and filling the data disks that the lab formatted, and no others."""

from __future__ import annotations

import errno
import fcntl
import os
import struct
from pathlib import Path

from .. import linux
from ..cluster_host import HostError
from ..disks import change, fstab

FILLER = "brokerlab-drill.filler"
# XFS_IOC_GOINGDOWN, which ext4 answers too, and its flag for writing nothing more, not even the journal.
_SHUT_DOWN, _NO_FLUSH = 0x8004587D, 2
_BLOCK = 4096


def device_at(point: str) -> str:
    """The disk at one of the lab's mount points. Without this check, a fault could hit the root disk."""
    device = change.device_of(_entry(point), [])
    if device is None:
        raise HostError(f"The lab's data disk is not mounted at {point}. Run deploy again.")
    return device


def shut_down(point: str) -> None:
    """From now on all reads and writes fail, and what was not yet on the disk is gone."""
    descriptor = os.open(point, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.ioctl(descriptor, _SHUT_DOWN, struct.pack("I", _NO_FLUSH))
    finally:
        os.close(descriptor)


def remount(point: str, last_device: str) -> None:
    entry = _entry(point)
    device = change.device_of(entry, [last_device])
    if device is None:
        raise HostError(f"The disk of {point} was not found. Run deploy again.")
    change.remount(device, entry)


def fill(filler: Path) -> None:
    """Take every block that is free, in ever smaller bites."""
    with filler.open("ab") as file:
        bite = 2**40
        while bite >= _BLOCK:
            space = os.statvfs(filler)
            try:
                if bite <= space.f_bfree * space.f_frsize:
                    os.posix_fallocate(file.fileno(), filler.stat().st_size, bite)
                    continue
            except OSError as error:
                if error.errno not in (errno.ENOSPC, errno.EFBIG):
                    raise
            bite //= 2


def _entry(point: str) -> fstab.Entry:
    for entry in fstab.entries(linux.read_or_empty(fstab.PATH)):
        if entry.point == point:
            return entry
    raise HostError(f"{point} is not a data disk that the lab formatted, so it was left alone.")
