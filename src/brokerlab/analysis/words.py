"""Numbers and settings as people read them."""

import math
from collections.abc import Iterable, Mapping

from brokerlab.analysis.stats import Change
from brokerlab.suite.model import Point, Scalar

_SECTIONS = ("producer.", "consumer.", "topic.", "broker.", "kernel.", "disk.")
_SIZES = ("record_size", "backlog", "jvm.heap", "client_jvm.heap")


def number(value: float | None, digits: int = 3) -> str:
    """With thousands marked, and decimals only as far as `digits` significant figures."""
    if value is None:
        return ""
    if not value or not math.isfinite(value):
        return f"{value:.0f}"
    return f"{value:,.{max(0, digits - 1 - math.floor(math.log10(abs(value))))}f}"


def size(count: float) -> str:
    """Bytes, in the unit in which they come out whole if there is one."""
    whole = [("GiB", 2**30), ("GB", 10**9), ("MiB", 2**20), ("MB", 10**6), ("KiB", 2**10), ("KB", 10**3)]
    fits = [(count / unit, name) for name, unit in whole if unit <= count < unit * 1000 and not count % unit]
    if fits:
        return "{:.0f} {}".format(*min(fits))
    for name, unit in [("TB", 10**12), ("GB", 10**9), ("MB", 10**6), ("KB", 10**3)]:
        if count >= unit:
            return f"{number(count / unit)} {name}"
    return f"{count:.0f} B"


def percent(share: float, signed: bool = False) -> str:
    return f"{share * 100:{'+' if signed else ''},.{1 if 0 < abs(share) < 0.0995 else 0}f}%"


def interval(change: Change) -> str:
    """Such as "+8.1% to +15%". A bound past a hundredfold says only that there is none to speak of."""
    if change.low is None or change.high is None:
        return "no interval"
    high = percent(change.high, True) if change.high < 100 else "any gain"
    return f"{percent(change.low, True)} to {high}"


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def listed(items: Iterable[str], most: int = 4) -> str:
    """Such as "a, b and c", or "a, b and 7 more"."""
    names = list(items)
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def sentence(text: str) -> str:
    text = text.strip()
    return text + ("" if text.endswith((".", "?", "!")) else ".")


def short_key(key: str) -> str:
    """A setting without its section, as Kafka's and the kernel's documents name it."""
    return key.split(".", 1)[1] if key.startswith(_SECTIONS) else key


def plain(value: Scalar) -> str:
    """A value as a suite would give it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "unset" if value is None else str(value)


def setting(key: str, value: Scalar) -> str:
    text = plain(value)
    if text.isascii() and text.isdigit():
        if key in _SIZES:
            return size(int(text))
        if key == "rate":
            return f"{int(text):,}/s"
    return text


def settings(varied: Mapping[str, Scalar]) -> str:
    return ", ".join(f"{short_key(key)}={setting(key, value)}" for key, value in varied.items())


def name(point: Point) -> str:
    """A point in full: its sweep, and what it varies."""
    return f"{point.sweep} ({settings(point.varied)})" if point.varied else point.sweep
