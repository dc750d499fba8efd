"""The lab's lines in /etc/fstab. They are also its only record of the filesystems that it made."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from ..linux import unescape

PATH = Path("/etc/fstab")
# nofail lets a host with a dead disk boot. mount ignores options that start with x-.
SUFFIX = ",nofail,x-brokerlab"


@dataclass(frozen=True)
class Entry:
    uuid: str
    point: str
    filesystem: str
    options: str

    def line(self) -> str:
        point = re.sub(r"[\s\\]", lambda match: f"\\{ord(match[0]):03o}", self.point, flags=re.ASCII)
        return f"UUID={self.uuid} {point} {self.filesystem} {self.options}{SUFFIX} 0 2\n"


def _fields(line: str) -> list[str]:
    fields = re.findall(r"[^ \t\r\n]+", line)
    return [] if len(fields) < 3 or fields[0].startswith("#") else [*fields, ""]


def _is_ours(line: str) -> bool:
    fields = _fields(line)
    return bool(fields) and fields[0].startswith("UUID=") and "x-brokerlab" in fields[3].split(",")


def entries(text: str) -> list[Entry]:
    lines = map(_fields, filter(_is_ours, text.split("\n")))
    return [
        Entry(source.removeprefix("UUID="), unescape(point), filesystem, options.removesuffix(SUFFIX))
        for source, point, filesystem, options, *_ in lines
    ]


def other_points(text: str) -> set[str]:
    """The mount points of everybody else's lines."""
    lines = (line for line in text.split("\n") if _fields(line) and not _is_ours(line))
    return {unescape(_fields(line)[1]).rstrip("/") for line in lines}


def with_entries(text: str, ours: list[Entry]) -> str:
    """`text` with exactly these lines of ours. Every other line stays as it is."""
    if set(entries(text)) == set(ours):
        return text
    kept = "\n".join(line for line in text.split("\n") if not _is_ours(line))
    if kept and not kept.endswith("\n"):
        kept += "\n"
    return kept + "".join(entry.line() for entry in ours)
