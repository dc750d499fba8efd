"""Shrinking a point, so that a study made for real hardware also runs on a laptop."""

import math
import re
from typing import Any

from brokerlab.inputs import units
from brokerlab.suite.model import Point

_MIB = 1 << 20
# Below these a trial measures nothing, or a JVM does not run. Up to 8 threads stay, for their sweeps.
_FLOORS = {"warmup": 0.5, "duration": 1.0, "rate": 10, "records": 100, "threads": 8, "backlog": _MIB}
_JVMS = ("jvm", "client_jvm")
_HEAP_FLOOR = 512 * _MIB


def shrink(point: Point, scale: float) -> Point:
    """`point` with its times, repeats, rate, counts, backlog and heaps multiplied by `scale`."""
    if scale == 1:
        return point
    changes: dict[str, Any] = {"repeats": max(1, math.ceil(round(point.repeats * scale, 6)))}
    for key, floor in _FLOORS.items():
        if isinstance(value := getattr(point, key), int | float):
            smaller = max(value * scale, min(value, floor))
            changes[key] = round(smaller) if isinstance(value, int) else round(float(smaller), 3)
    if point.backlog:
        to_read = changes.get("records", 1) if point.mode == "consume" else 1
        changes["backlog"] = max(changes["backlog"], min(point.backlog, to_read * point.record_size))
    for section in _JVMS:
        changes[section] = _shrink_heap(getattr(point, section), scale)
    heaps = {f"{section}.heap": changes[section].get("heap", "unset") for section in _JVMS}
    shown = changes | heaps
    varied = {
        key: value if value == "unset" else shown.get(key, value) for key, value in point.varied.items()
    }
    return point.model_copy(update=changes | {"varied": varied})


def _shrink_heap(section: dict[str, str], scale: float) -> dict[str, str]:
    """The initial heap and the young generation keep their share of the heap."""
    if not section.get("heap", "").isdigit():
        return section
    heap = int(section["heap"])
    factor = max(scale, min(1, _HEAP_FLOOR / heap))

    def mebibytes(size: float) -> int:
        return max(32, round(size * factor / _MIB))

    smaller = dict(section)
    for key in ("heap", "initial_heap"):
        if section.get(key, "").isdigit():
            smaller[key] = str(mebibytes(int(section[key])) * _MIB)
    if "flags" in section:
        smaller["flags"] = re.sub(
            r"(?<!\S)-Xmn(\S+)",
            lambda young: f"-Xmn{mebibytes(int(units.jvm_size(young[1])))}m",
            section["flags"],
        )
    return smaller
