"""The report: heat maps of brokers by disks, the findings, and the plan."""

import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os.path import commonprefix

from brokerlab.formatting import count, percent
from brokerlab.inputs.units import show_size, show_time
from brokerlab.pages.html import fill
from brokerlab.rebalance import consent, plan_text
from brokerlab.rebalance.findings import Finding, culprits
from brokerlab.rebalance.plan import Plan
from brokerlab.rebalance.snapshot import Snapshot

_STEPS_SHOWN = 200
_FINDINGS_SHOWN = 5
_UNITS = (("GB/s", 1e9), ("MB/s", 1e6), ("KB/s", 1e3))


@dataclass(frozen=True)
class Cell:
    mount: int
    text: str
    heat: float  # 0 to 1


@dataclass(frozen=True)
class HeatMap:
    title: str
    unit: str
    rows: dict[int, list[Cell]]  # by broker


def proposed(plan: Plan) -> list[str]:
    return [
        f"Proposed: {count(len(more.add), 'more partition')} for {more.topic}, which moves its keys. "
        f"Opt in with rebalance_add_partitions={more.topic}"
        for more in plan.more_partitions
    ] + [
        f"Proposed: keep {less.topic} for {plan_text.retention(less.to_ms)}. This {why}. "
        f"Opt in with rebalance_shorten_retention={less.topic}"
        for less in plan.shorter_retention
        if (why := consent.why_needed(less))
    ]


def render(
    title: str,
    verdict: str,
    snapshot: Snapshot,
    findings: list[Finding],
    loads: Mapping[str, Sequence[float]],
    plan: Plan,
) -> str:
    """All the maps of `loads` share one scale. With an "Actual" among them, the plan has been applied."""
    top = max(max(each) for each in loads.values())
    unit, size = next((pair for pair in _UNITS if top >= 10 * pair[1]), _UNITS[-1])
    maps = [
        _heat_map(snapshot, name, unit, [(f"{load / size:.0f}", load / (top or 1)) for load in own])
        for name, own in loads.items()
    ]
    busy = [mount.traffic.busy if mount.traffic else None for mount in snapshot.mounts]
    used = [1 - (m.free_bytes or 0) / m.total_bytes if m.total_bytes else None for m in snapshot.mounts]
    measured = [
        _heat_map(snapshot, name, "%", [("?", 0) if x is None else (f"{100 * x:.0f}", x) for x in shares])
        for name, shares in (("Utilisation", busy), ("Space used", used))
    ]
    return fill(
        "rebalance.html",
        title=title,
        verdict=verdict,
        snapshot=snapshot,
        window=show_time(snapshot.seconds),
        maps=maps,
        measured=measured,
        columns=_columns(snapshot, maps[0]),
        brokers={broker.id: broker for broker in snapshot.brokers},
        loads=loads,
        hottest_first=sorted(range(len(snapshot.mounts)), key=lambda mount: -snapshot.loads[mount]),
        culprits=[
            ", ".join(f"{name} ({plan_text.rate(x)})" for x, name in own) for own in culprits(snapshot)
        ],
        causes=[(cause, list(own)) for cause, own in itertools.groupby(findings, lambda each: each.cause)],
        findings_shown=_FINDINGS_SHOWN,
        steps=plan.steps[:_STEPS_SHOWN],
        more_steps=len(plan.steps[_STEPS_SHOWN:]),
        proposals=[] if "Actual" in loads else proposed(plan),
        words=plan_text,
        show_size=show_size,
        percent=percent,
    )


def _columns(snapshot: Snapshot, heat_map: HeatMap) -> list[str]:
    """Each column's mount point, less what all share. Blank if it differs between brokers."""
    paths = [[snapshot.mounts[cell.mount].path for cell in row] for row in heat_map.rows.values()]
    longest = max(paths, key=len)
    if any(row != longest[: len(row)] for row in paths):
        return [""] * len(longest)
    shared = re.sub(r"(?:\d+|(?<=/)[^/]?)$", "", commonprefix(longest))  # noqa: RUF071 (disk1, disk2)
    return [path.removeprefix(shared) or path for path in longest]


def _heat_map(snapshot: Snapshot, title: str, unit: str, cells: Sequence[tuple[str, float]]) -> HeatMap:
    def position(number: int) -> tuple[int, str]:
        mount = snapshot.mounts[number]
        # So that /data/10 comes after /data/9.
        return mount.broker, re.sub(r"\d+", lambda digits: digits[0].zfill(12), mount.path)

    rows: dict[int, list[Cell]] = {}
    for number in sorted(range(len(cells)), key=position):
        rows.setdefault(snapshot.mounts[number].broker, []).append(Cell(number, *cells[number]))
    return HeatMap(title, unit, rows)
