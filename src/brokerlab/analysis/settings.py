"""A point's settings as one flat mapping, in a suite's dotted keys."""

from collections.abc import Mapping

from brokerlab.analysis import naming
from brokerlab.profile.sections import SECTIONS as HOST_SECTIONS
from brokerlab.suite.model import Point

BOOKKEEPING = {"id", "sweep", "varied", "skipped", "ramp", "repeats", "precision"}
UNSET = "unset"

Settings = dict[str, str]


def flat(point: Point) -> Settings:
    found: Settings = {}
    for name, value in point:
        if isinstance(value, dict) and name not in BOOKKEEPING:
            found |= {f"{name}.{key}": naming.plain(each) for key, each in value.items()}
        elif value is not None and name not in BOOKKEEPING:
            found[name] = naming.plain(value)
    return found


def section(key: str) -> str:
    return key.partition(".")[0]


def is_cluster_side(key: str) -> bool:
    return section(key) in (*HOST_SECTIONS, "profile")


def differing(first: Mapping[str, str], second: Mapping[str, str]) -> list[str]:
    return [key for key in {**first, **second} if first.get(key, UNSET) != second.get(key, UNSET)]
