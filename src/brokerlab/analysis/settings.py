"""A point's settings as one flat mapping, in a suite's dotted keys."""

from collections.abc import Iterable, Mapping

from brokerlab.analysis import naming
from brokerlab.profile.sections import SECTIONS as HOST_SECTIONS
from brokerlab.suite import mix
from brokerlab.suite.model import Point

BOOKKEEPING = {"id", "sweep", "varied", "skipped", "ramp", "exploratory", "repeats", "precision"}
VERSIONS = ("kafka_version", "client_version")
UNSET = "unset"

Settings = dict[str, str]


def flat(point: Point) -> Settings:
    """A mix has what its workloads share and each one's own, and not their totals, which nobody set."""
    if not point.workloads:
        return _fields(point, Point.model_fields)
    found = _fields(point, mix.SHARED)
    for name, each in point.workloads.items():
        found |= {f"workloads.{name}.{key}": value for key, value in own(each).items()}
    return found


def own(workload: Point) -> Settings:
    """What it does not share with the rest of its mix."""
    return _fields(workload, [name for name in Point.model_fields if name not in mix.SHARED])


def _fields(point: Point, names: Iterable[str]) -> Settings:
    found: Settings = {}
    for name in names:
        value = getattr(point, name)
        if name in BOOKKEEPING or value in (None, ()):
            continue
        if isinstance(value, dict):
            found |= {f"{name}.{key}": naming.plain(each) for key, each in value.items()}
        else:
            found[name] = naming.pattern(value) if name == "rate_pattern" else naming.plain(value)
    return found


def section(key: str) -> str:
    """Such as producer, also for a workload's key."""
    return naming.split(key)[1].partition(".")[0]


def is_cluster_side(key: str) -> bool:
    return section(key) in (*HOST_SECTIONS, "profile")


def differing(first: Mapping[str, str], second: Mapping[str, str]) -> list[str]:
    return [key for key in {**first, **second} if first.get(key, UNSET) != second.get(key, UNSET)]
