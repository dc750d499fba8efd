"""Deciding what to do with each disk, or to touch none."""

from __future__ import annotations

import itertools
import re
import uuid
from dataclasses import dataclass
from pathlib import PurePosixPath

from ..linux import HostError
from .fstab import Entry
from .survey import Disk

WIPE = "If its data is not needed, erase the disk yourself; otherwise take it out of disks_devices."


@dataclass(frozen=True)
class Layout:
    root: str
    filesystem: str
    options: str

    def check(self) -> None:
        path = PurePosixPath(self.root)
        if not path.is_absolute() or len(path.parts) < 2 or not self.root.isprintable():
            raise HostError(f"disks_mount_root must be an absolute path other than /, not {self.root!r}.")
        if not re.fullmatch(r"[\w.=:-]+(,[\w.=:-]+)*", self.options):
            raise HostError(f"disks_mount_options must look like noatime,discard, not {self.options!r}.")


@dataclass(frozen=True)
class Step:
    path: str
    entry: Entry
    format: bool
    mount: bool


def refusal(disk: Disk, ours: Entry | None, layout: Layout) -> str | None:
    """Why the lab must not use a disk. `ours` is its line in fstab, if the lab formatted it."""
    if disk.root:
        return "is the root disk. Name a disk that holds nothing."
    if disk.mounted_at and not (ours and ours.point in disk.mounted_at):
        return f"is mounted at {disk.mounted_at[0]}. Name a disk that is not in use."
    if disk.partitioned:
        return f"holds a partition table. Name an empty partition instead. {WIPE}"
    if disk.signature and not ours:
        return f"holds {disk.signature} data that the lab did not make on this host. {WIPE}"
    if disk.busy and not disk.mounted_at:
        return "is in use by another program, device or container. Name a disk that is not in use."
    if disk.read_only:
        return "is read-only."
    if disk.data_at is not None:
        return (
            f"has no filesystem, but is not blank (see byte {disk.data_at}). If that is only noise, "
            "as on a new encrypted volume, set disks_overwrite_unknown_data to true."
        )
    if ours and ours.filesystem != layout.filesystem:
        return f"was formatted as {ours.filesystem}. To change disks_filesystem, destroy the lab first."
    if ours and str(PurePosixPath(ours.point).parent) != layout.root:
        return f"belongs at {ours.point}. To change disks_mount_root, destroy the lab first."
    return None


def plan(disks: list[Disk], entries: list[Entry], mounted: set[str], layout: Layout) -> list[Step]:
    """A step for each disk, in the order of their mount points. A disk keeps its point for good."""
    ours = {entry.uuid: entry for entry in entries}
    named = [disk.uuid for disk in disks]
    problems = [f"{disk.path} {why}" for disk in disks if (why := refusal(disk, ours.get(disk.uuid), layout))]
    problems += [
        f"{disk.path} has the same filesystem id as another of the disks: one is a copy. {WIPE}"
        for disk in disks
        if disk.uuid in ours and named.count(disk.uuid) > 1
    ]
    problems += [
        f"{entry.point} is one of the lab's disks, but no longer in disks_devices. Kafka would lose the "
        "partitions on it. Put it back, or unmount it if that is what you want."
        for entry in entries
        if entry.uuid not in named and entry.point in mounted
    ]
    refuse(problems)

    kept = {ours[each].point for each in named if each in ours}
    free = (point for n in itertools.count(1) if (point := f"{layout.root}/{n}") not in kept)
    steps = []
    for disk in disks:
        old = ours.get(disk.uuid)
        identity, point = (old.uuid, old.point) if old else (str(uuid.uuid4()), next(free))
        entry = Entry(identity, point, layout.filesystem, layout.options)
        steps.append(Step(disk.path, entry, format=not old, mount=not disk.mounted_at))
    return sorted(steps, key=lambda step: (len(step.entry.point), step.entry.point))


def entries_after(steps: list[Step], entries: list[Entry]) -> list[Entry]:
    """An absent disk keeps its line, and so stays the lab's, until another takes its place."""
    taken = {step.entry.point for step in steps}
    return [step.entry for step in steps] + [entry for entry in entries if entry.point not in taken]


def refuse(problems: list[str]) -> None:
    if problems:
        raise HostError("\n".join([*problems, "No disk was changed."]))
