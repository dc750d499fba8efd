"""`brokerlab plan`: what a suite would measure, and what that takes."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from itertools import groupby
from typing import Annotated, Any

import typer

from brokerlab.inputs.units import show_size, show_time
from brokerlab.roles import role_defaults
from brokerlab.suite.estimate import ASSUMED_BYTES_PER_S, Estimate, estimate, read_warmup_limit
from brokerlab.suite.load import load_suite
from brokerlab.suite.model import Point, Suite
from brokerlab.suite.shape import Shape


def command(
    suite: Annotated[str, typer.Argument(help="The name of a suite that ships with brokerlab, or a file.")],
    inventory: Annotated[
        str | None, typer.Option("--inventory", "-i", help="Plan for this inventory's cluster.")
    ] = None,
    scale: Annotated[
        float | None, typer.Option(help="Shrink the suite, as lab_scale does: above 0, up to 1.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every point in full, as JSON.")] = False,
) -> None:
    """Check a suite, and list its points with the time and disk that they need."""
    shape, usual_scale, variables = (
        _from_inventory(inventory) if inventory else (Shape(), 1.0, role_defaults("benchmark"))
    )
    expanded = load_suite(suite, shape, usual_scale if scale is None else scale)
    work = estimate(expanded, shape, warmup_limit=read_warmup_limit(variables["benchmark_warmup_limit"]))
    if as_json:
        cluster = shape.model_dump() | {"assumed": _assumed(shape)}
        totals = asdict(work) | {"network_bytes": work.network_bytes}
        print(json.dumps(expanded.model_dump() | {"cluster": cluster, "estimate": totals}, indent=2))
    else:
        print(
            "\n".join([*_heading(expanded, shape), *_listing(expanded), "", *_totals(expanded, work, shape)])
        )


def _from_inventory(path: str) -> tuple[Shape, float, Mapping[str, Any]]:
    # Imported here, so that planning with no inventory starts sooner.
    from brokerlab.workflow.inventory import read

    inventory = read(path)
    return inventory.cluster_shape(), inventory.lab().scale, inventory.variables


def _assumed(shape: Shape) -> list[str]:
    return [
        name for name in Shape.model_fields if name not in shape.model_fields_set and name != "disk_bytes"
    ]


def _heading(suite: Suite, shape: Shape) -> list[str]:
    mode = "ZooKeeper" if shape.metadata_mode == "zookeeper" else "KRaft"
    cluster = (
        f"{_count(shape.brokers, 'broker')} {'sharing' if shape.kind == 'local' else 'each with'} "
        f"{_count(shape.cores, 'core')} and {shape.memory_bytes / 2**30:.0f} GiB, "
        f"Kafka {shape.kafka_version} on {mode}, {_count(shape.load_hosts, 'load host')}"
    )
    lines = [f"{suite.name}: {suite.description}" if suite.description else suite.name]
    if not shape.model_fields_set:
        lines.append(f"Assumed cluster: {cluster}. Name an inventory with -i to plan for yours.")
    else:
        lines.append(f"Cluster ({shape.kind}): {cluster}.")
        if assumed := _assumed(shape):
            lines.append(f"Assumed until the cluster is asked: {', '.join(assumed)}.")
    return lines + ([f"Shrunk to scale {suite.scale:g}."] if suite.scale != 1 else [])


def _listing(suite: Suite) -> list[str]:
    lines = []
    for sweep, group in groupby(suite.points, key=lambda point: point.sweep):
        points = list(group)
        labels = [", ".join(f"{key}={_show(value)}" for key, value in p.varied.items()) for p in points]
        width = max(map(len, labels))
        lines += ["", sweep]
        for label, point in zip(labels, points, strict=True):
            detail = f"skipped: {point.skipped}" if point.skipped else _load(point)
            lines.append(f"  {label:{width}}  {detail}" if width else f"  {detail}")
    return lines


def _load(point: Point) -> str:
    rate = f"rate {point.rate}" if isinstance(point.rate, str) else f"{_show(point.rate)}/s"
    length = show_time(point.duration) if point.duration else f"{point.records} records"
    return f"{point.mode}, {point.driver}, {point.record_size} B, {rate}, {point.repeats} x {length}"


def _totals(suite: Suite, work: Estimate, shape: Shape) -> list[str]:
    skipped, settling = len(suite.points) - work.points, work.settling_seconds
    lines = [
        f"Points: {work.points}{f' (and {skipped} skipped)' if skipped else ''}, "
        f"in {_count(work.trials, 'trial')} and {_count(work.stages, 'stage')}.",
        f"Time:   about {show_time(work.seconds)}, without deployment and baselines."
        + (f" Of that, up to {show_time(settling)} is for the JVMs to settle." if settling else ""),
        f"Disk:   up to {show_size(work.disk_bytes)} on a broker, "
        f"taking full speed to be {show_size(ASSUMED_BYTES_PER_S)}/s for each.",
    ]
    if shape.disk_bytes is not None and work.disk_bytes > shape.disk_bytes:
        lines.append(
            f"        Each has {show_size(shape.disk_bytes)} free, so retention will bound the long trials."
        )
    return lines


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _show(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
