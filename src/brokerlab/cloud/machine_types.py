"""What a machine type's name says of it. This is for planning: a run records what the hosts report."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class MachineType:
    """`cores` and `memory_gib` are None where the name does not tell."""

    cores: int | None
    memory_gib: float | None
    arm: bool
    burstable: bool
    # The general-purpose SSD that the type can boot from.
    disk_type: str


def describe(cloud: str, name: str) -> MachineType | None:
    """None if no type of that cloud could have this name."""
    return {"aws": _aws, "azure": _azure, "gcp": _gcp}[cloud](name)


def _times(cores: int | None, gib_per_core: float | None) -> float | None:
    return cores * gib_per_core if cores and gib_per_core else None


def _aws(name: str) -> MachineType | None:
    match = re.fullmatch(
        r"([a-z]+)[-0-9]+([-a-z0-9]*)\.(nano|micro|small|medium|large|(\d*)xlarge|metal.*)", name
    )
    if not match:
        return None
    family, options, size, multiple = match.groups()
    cores = {"medium": 1, "large": 2}.get(size) if multiple is None else 4 * int(multiple or 1)
    memory = _times(cores, {"c": 2, "m": 4, "r": 8, "i": 8}.get(family))
    if family == "t":
        cores = max(cores or 0, 2)
        memory = {"nano": 0.5, "micro": 1, "small": 2, "medium": 4}.get(size, 4 * cores)
    return MachineType(
        cores,
        memory,
        arm=family == "a" or options.startswith("g"),
        burstable=family == "t" or "flex" in options,
        disk_type="gp3",
    )


def _azure(name: str) -> MachineType | None:
    match = re.fullmatch(r"Standard_([A-Z]+)(\d+)(?:-(\d+))?([a-z]*)(?:_\w+?)??(?:_v(\d+))?", name)
    if not match:
        return None
    family, count, constrained, features, version = match.groups()
    # Before v3, the number in a D size was its place in the series.
    cores = None if family in ("D", "DS") and int(version or 1) < 3 else int(count)
    per_core = {"D": 4, "E": 8, "L": 8, "F": 4 if int(version or 1) >= 6 else 2}.get(family)
    factor = 0.5 if "l" in features else 2 if "m" in features else 1
    premium = "s" in features or family.endswith("S")
    return MachineType(
        int(constrained) if constrained else cores,
        _times(cores, per_core and per_core * factor),
        arm="p" in features,
        burstable=family == "B",
        disk_type="Premium_LRS" if premium else "StandardSSD_LRS",
    )


def _gcp(name: str) -> MachineType | None:
    match = re.fullmatch(r"(?:([a-z]\d[a-z]?)-)?([a-z]+)(?:-(\d+))?(?:-(\d+))?(?:-[a-z]+)*", name)
    if not match or not (match[1] or match[2] == "custom"):
        return None
    series, kind, count, custom_mib = match[1] or "n1", match[2], match[3], match[4]
    cores = int(count) if count else None
    return MachineType(
        cores,
        int(custom_mib) / 1024 if custom_mib else _times(cores, {"standard": 4, "highmem": 8}.get(kind)),
        arm=series in ("t2a", "c4a", "n4a"),
        burstable=kind in ("micro", "small", "medium"),
        disk_type="hyperdisk-balanced" if int(series[1]) >= 4 else "pd-balanced",
    )
