"""Where shipped files, the user's cache and a lab's state are."""

import os
from pathlib import Path


def shipped(*parts: str) -> Path:
    """A file that ships with brokerlab, in a checkout or an installed wheel. Never write there."""
    package = Path(__file__).resolve().parent
    installed = package.parent / "ansible_collections" / "brokerlab" / "kafka"
    return (installed if installed.is_dir() else package.parents[1]).joinpath(*parts)


def cache(*parts: str) -> Path:
    """A path in the user's cache, which all their workspaces share."""
    if chosen := os.environ.get("BROKERLAB_CACHE"):
        return Path(chosen).absolute().joinpath(*parts)
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return home.joinpath("brokerlab", *parts)


def typed(path: str | Path) -> Path:
    """A path as the user typed it, made absolute against the folder in which they typed it."""
    return Path(path).expanduser().absolute()
