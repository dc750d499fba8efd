"""What the user reads of the machines' limits, between Terraform's plan and its apply."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from brokerlab import formatting as fmt
from brokerlab.cloud.catalog import CLOUDS
from brokerlab.cloud.hosts import refusal
from brokerlab.cloud.limits.published import published
from brokerlab.cloud.request import Request
from brokerlab.inputs.units import show_time
from brokerlab.lab import host_limits
from brokerlab.lab.cluster import Limit, Limits
from brokerlab.lab.stated_limits import StatedLimits, TypeLimits

_SHOWN: dict[str, tuple[str, Callable[[float], str]]] = {
    "disk_bytes_per_s": (
        "disks",
        lambda rate: f"{rate / 1e6:,.0f} MB/s" if rate > 1e7 else f"{rate / 1e6:.1f} MB/s",
    ),
    "disk_iops": ("disk IOPS", lambda iops: f"{iops:,.0f}"),
    "network_bytes_per_s": ("network", lambda rate: f"{round(rate * 8 / 1e9, 2):g} Gbit/s"),
    "cpu_share": ("CPU", lambda share: f"{share * 100:g}%"),
}


class Planned(BaseModel):
    """What a plan knows of an entry of the output `hosts`."""

    type: str | None = None
    limits: StatedLimits | None = None


def needs_plan(request: Request) -> bool:
    return any(CLOUDS[site.cloud].reports_limits for site in request.sites.values())


def of_plan(request: Request, outputs: Mapping[str, Any], type_limits: Any) -> str:
    """`outputs` are the plan's `output_changes`, and `type_limits` is cloud_type_limits."""
    return _notice(
        request, planned_hosts(outputs.get("hosts", {})), TypeAdapter(TypeLimits).validate_python(type_limits)
    )


def planned_hosts(change: Mapping[str, Any]) -> dict[str, Planned]:
    """By host. Limits that only the apply will tell are left out."""
    entries, unknown = change.get("after"), change.get("after_unknown")
    found = {}
    for place, entry in enumerate(entries if isinstance(entries, list) else []):
        if isinstance(entry, dict) and "name" in entry:
            marks = unknown[place] if isinstance(unknown, list) else None
            is_later = isinstance(marks, dict) and _has_unknown(marks.get("limits"))
            try:
                found[entry["name"]] = Planned.model_validate(entry | {"limits": None} if is_later else entry)
            except ValidationError as error:
                raise refusal(error, place) from None
    return found


def _has_unknown(marks: Any) -> bool:
    return any(map(_has_unknown, marks.values())) if isinstance(marks, dict) else marks is True


def _notice(request: Request, planned: Mapping[str, Planned], stated: Mapping[str, StatedLimits]) -> str:
    blocks, types, on_credits = dict[str, None](), set[str](), dict[str, None]()
    for site in request.sites.values():
        for name, machine in site.machines.items():
            entry = planned.get(name, Planned())
            made_type = entry.type or machine.type
            known = published(site.cloud, machine, made_type, entry.limits)
            limits = host_limits.of_type(known, made_type, stated)
            title = f"  {name.rpartition('-')[0]}: {made_type}"
            if any(limit and limit.burst for _, limit in limits):
                title += ", RUNS ON CREDITS"
                on_credits[made_type] = None
            lines = _lines(limits, "kafka_broker" in machine.groups, bool(machine.local_disks))
            blocks["\n".join([title, *lines])] = None
            types.add(made_type)
    notes = []
    if on_credits:
        notes.append("Short trials can run at the burst rates. Capacity and cost use the sustained ones.")
    if any("unknown" in block or "at most" in block for block in blocks):
        notes.append(
            "Where a limit is unknown, a burst may pass for a sustained rate. State it in cloud_type_limits."
        )
    if unused := [name for name in stated if name not in types]:
        notes.append(
            f"cloud_type_limits has {fmt.printable(fmt.listed(unused))}, which this lab does not use."
        )
    return "\n".join(["Limits:", *blocks, *notes])


def _lines(limits: Limits, is_broker: bool, has_local_disks: bool) -> Iterator[str]:
    for key, (label, show) in _SHOWN.items():
        if limit := getattr(limits, key):
            yield f"    {label}: {_figures(limit, show)}"
        elif key == "disk_bytes_per_s" and has_local_disks:
            yield f"    {label}: local, so the baseline measures them"
        elif key == "network_bytes_per_s" or (key == "disk_bytes_per_s" and is_broker):
            yield f"    {label}: unknown"


def _figures(limit: Limit, show: Callable[[float], str]) -> str:
    sustained = "at most " * limit.is_upper_bound + show(limit.sustained) if limit.sustained else "unknown"
    source = f"({fmt.printable(limit.source)})"
    if not limit.burst:
        return f"{sustained} {source}"
    lasts = f" that last about {show_time(limit.burst_seconds)}" if limit.burst_seconds else ""
    return f"{sustained} sustained {source}, up to {show(limit.burst)} on credits{lasts}"
