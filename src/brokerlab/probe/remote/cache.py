"""Writing the log directories' data to disk, and dropping it from the page cache."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path


def flush(log_dirs: list[str]) -> None:
    """Sync the broker's files alone, if we may open them; else everything."""
    try:
        for descriptor in _open_each(log_dirs, ""):
            os.fsync(descriptor)
    except PermissionError:
        os.sync()


def evict(log_dirs: list[str], topic_prefix: str) -> None:
    """Drop these topics' segments. Only clean pages can be dropped, so they are synced first."""
    if not hasattr(os, "posix_fadvise"):
        raise OSError("this system cannot drop one file from its cache")
    for descriptor in _open_each(log_dirs, topic_prefix):
        os.fsync(descriptor)
        os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)


def count(log_dirs: list[str], topic_prefix: str) -> int:
    """These topics' partition folders, with those that wait to be deleted, as far as we may look."""
    readable = [Path(folder) for folder in log_dirs if os.access(folder, os.R_OK)]
    return sum(path.name.startswith(topic_prefix) for folder in readable for path in folder.iterdir())


def _open_each(log_dirs: list[str], topic_prefix: str) -> Iterator[int]:
    """Each segment in turn. Kafka may delete any of them meanwhile."""
    partitions = [path for folder in log_dirs for path in Path(folder).iterdir()]
    for partition in partitions:
        if not partition.name.startswith(topic_prefix) or partition.name.endswith("-delete"):
            continue
        try:
            segments = [path for path in partition.iterdir() if path.suffix == ".log"]
        except (FileNotFoundError, NotADirectoryError):
            continue
        for segment in segments:
            try:
                with segment.open("rb", buffering=0) as file:
                    yield file.fileno()
            except FileNotFoundError:
                continue
