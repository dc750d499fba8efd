"""`brokerlab rebalance`."""

import json
import re
from pathlib import Path
from typing import Annotated

import typer

from brokerlab.errors import InputError
from brokerlab.paths import typed
from brokerlab.production.journal import new_id
from brokerlab.rebalance import options, output, snapshot
from brokerlab.rebalance.plan import bytes_to_copy, predict
from brokerlab.report.options import check_output


def command(
    file: Annotated[Path, typer.Argument(metavar="SNAPSHOT", help="A snapshot.json, or its folder.")],
    exclude: Annotated[
        list[str] | None, typer.Option(help="Topics to leave alone. * is a wildcard. May be repeated.")
    ] = None,
    budget: Annotated[str | None, typer.Option(help="The most to copy, such as 500GB.")] = None,
    tolerance: Annotated[str | None, typer.Option(help="How far over the lower bound is level.")] = None,
    min_free: Annotated[str | None, typer.Option(help="The share of a mount to keep free.")] = None,
    quiet_load: Annotated[str | None, typer.Option(help="A load under which no mount is hot.")] = None,
    folder: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="The folder for the files; by default a new one by the snapshot."
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of the summary.")] = False,
    throttle: Annotated[
        str | None,
        typer.Option(help="How fast each broker will copy. Slower directory moves need more room."),
    ] = None,
) -> None:
    """Explain a snapshot of a cluster's disks and plan how to level them, with no cluster at hand."""
    given = {
        "exclude": ",".join(exclude) if exclude else None,
        "budget": budget,
        "tolerance": tolerance,
        "min_free": min_free,
        "quiet_load": quiet_load,
        "throttle": throttle,
    }
    try:
        chosen = options.with_defaults({name: value for name, value in given.items() if value is not None})
    except InputError as error:
        as_flags = re.sub(r"rebalance_(\w+)", lambda name: f"--{name[1].replace('_', '-')}", str(error))
        raise InputError(as_flags) from None
    file = typed(file) / "snapshot.json" if typed(file).is_dir() else typed(file)
    seen = snapshot.read(file)
    folder = typed(folder) if folder else file.with_name(f"plan-{new_id()}")
    check_output(folder, ("plan.yml", "reassignment.json", "report.html"))
    plan, summary = output.advise(seen, chosen, folder)
    if not as_json:
        print(summary)
        return
    loads = zip(seen.mounts, seen.loads, predict(seen, plan.steps), strict=True)
    data = {
        "folder": str(folder),
        "steps": len(plan.steps),
        "bytes_to_copy": bytes_to_copy(seen, plan.steps),
        "lower_bound": seen.lower_bound,
        "whole_partition_bound": seen.whole_partition_bound,
        "mounts": [{"mount": mount.name, "now": now, "predicted": then} for mount, now, then in loads],
    }
    print(json.dumps(data, indent=2))
