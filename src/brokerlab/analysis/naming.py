"""Points, settings and intervals as people read them."""

from collections.abc import Mapping

from brokerlab.analysis.stats import Change
from brokerlab.formatting import percent, size
from brokerlab.suite.model import Point, Scalar

_SECTIONS = ("producer.", "consumer.", "topic.", "broker.", "kernel.", "disk.")
_SIZES = ("record_size", "backlog", "jvm.heap", "client_jvm.heap")


def interval(change: Change) -> str:
    """Such as "+8.1% to +15%". A bound past a hundredfold says only that there is none to speak of."""
    if change.low is None or change.high is None:
        return "no interval"
    high = percent(change.high, True) if change.high < 100 else "any gain"
    return f"{percent(change.low, True)} to {high}"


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


def label(point: Point) -> str:
    """A point among those of its sweep: the values that it varies."""
    return ", ".join(setting(key, value) for key, value in point.varied.items()) or point.sweep


def name(point: Point) -> str:
    """A point in full: its sweep, and what it varies."""
    return f"{point.sweep} ({settings(point.varied)})" if point.varied else point.sweep
