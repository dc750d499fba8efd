"""Filling a cache folder once, whole or not at all."""

import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from brokerlab.errors import LabError


def lock_for(target: Path) -> FileLock:
    """The lock that keeps two processes from building `target` at once."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise LabError(
            f"Cannot create the cache folder {target.parent}: {error.strerror}. "
            "Set BROKERLAB_CACHE to a folder that you can write to."
        ) from None
    return FileLock(target.with_name(f".{target.name}.lock"))


def build_once(target: Path, build: Callable[[Path], None]) -> Path:
    """Return `target`. If it is missing, `build` fills an empty folder that then takes its name."""
    if target.exists():
        return target
    with lock_for(target):
        if not target.exists():
            draft = target.with_name(f".{target.name}.draft")
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            try:
                build(draft)
                draft.rename(target)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    return target
