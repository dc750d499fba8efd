"""Formatting and mounting disks, and giving them up."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path

from .. import linux
from ..linux import HostError
from . import blank, fstab, survey
from .fstab import Entry
from .plan import Step

PACKAGES = {"xfs": "xfsprogs", "ext4": "e2fsprogs"}


def blocked_points(steps: list[Step], taken: set[str]) -> list[str]:
    """A sentence for each mount point on which a mount would hide something."""
    problems = []
    for point in (step.entry.point for step in steps if step.mount):
        if point in taken:
            problems.append(f"{point} is the mount point of something else. Change disks_mount_root.")
        elif os.path.isfile(point) or any(files for _, _, files in os.walk(point)):  # noqa: PTH113
            problems.append(f"{point} holds files that a mount would hide. Move them away.")
    return problems


def save_fstab(text: str) -> None:
    if text != linux.read_or_empty(fstab.PATH):
        linux.replace_file(fstab.PATH, text)
        # Otherwise systemd unmounts a new disk, because the old one of that mount point is gone.
        linux.reload_systemd()


def carry_out(steps: list[Step]) -> None:
    for step in steps:
        if step.format:
            _format(step.path, step.entry)
    for step in steps:
        if step.mount:
            _mount(step.path, step.entry)


def _format(path: str, entry: Entry) -> None:
    if entry.filesystem == "xfs":
        linux.run("mkfs.xfs", "-q", "-L", "brokerlab", "-m", f"uuid={entry.uuid}", path)
    else:
        # Left to itself, ext4 finishes formatting in the background, during the first trials.
        eager = "lazy_itable_init=0,lazy_journal_init=0"
        linux.run("mkfs.ext4", "-q", "-L", "brokerlab", "-U", entry.uuid, "-m", "0", "-E", eager, path)
    # systemd ties the mount to the device that udev announces under this id.
    linux.attempt("udevadm", "settle")


def _mount(path: str, entry: Entry) -> None:
    for folder in (Path(entry.point).parent, Path(entry.point)):
        if not folder.exists():
            folder.mkdir(parents=True)
            folder.chmod(0o755)
    # systemd may have been quicker, on seeing the filesystem appear.
    done = linux.attempt("mount", "-t", entry.filesystem, "-o", entry.options, path, entry.point)
    if entry.point not in survey.look_at(path, linux.mounts(), 0).mounted_at:
        raise HostError(f"Could not mount {path} with the options {entry.options}: {done.stderr.strip()}")


def remount(path: str, entry: Entry) -> None:
    """A filesystem that has shut down can be used again once it is mounted anew."""
    if entry.point in {mount.point for mount in linux.mounts()}:
        linux.run("umount", entry.point)
    _mount(path, entry)


def device_of(entry: Entry, names: list[str]) -> str | None:
    """The disk that holds an entry's filesystem, among the mounted one and the named ones."""
    mounted = [mount.source for mount in linux.mounts() if mount.point == entry.point]
    for path in mounted + [path for name in names for path in survey.matches(name).values()]:
        with contextlib.suppress(HostError):
            if survey.signatures(path).get("UUID") == entry.uuid:
                return path
    return None


def strangers(path: str, entry: Entry, own_folders: list[str]) -> list[str]:
    """What others have put at the top of one of the lab's filesystems. This leaves it mounted."""
    try:
        if entry.point not in survey.look_at(path, linux.mounts(), 0).mounted_at:
            _mount(path, entry)
        found = {each.name for each in Path(entry.point).iterdir()}
    except OSError:
        remount(path, entry)
        found = {each.name for each in Path(entry.point).iterdir()}
    return sorted(found - {"lost+found", *own_folders})


def give_up(path: str, entry: Entry, scan_mib: int) -> None:
    linux.run("umount", entry.point)
    if survey.is_busy(path):
        raise HostError(f"{path} is still in use after unmounting {entry.point}, so it was not erased.")
    # Not every disk can discard, and `blank.give_up` deals with what stays.
    linux.attempt("blkdiscard", "--force", path)
    blank.give_up(path, scan_mib)


def remove_point(point: str) -> None:
    with contextlib.suppress(OSError):
        Path(point).rmdir()
        Path(point).parent.rmdir()
