"""`brokerlab capacity`."""

import json
import re
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from brokerlab.analysis import results
from brokerlab.analysis.capacity import Target, plan
from brokerlab.inputs import units
from brokerlab.paths import typed
from brokerlab.report import sizing
from brokerlab.report.options import quantity
from brokerlab.results.folder import RunFolder


def command(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.")],
    rate: Annotated[
        str | None,
        typer.Option("--rate", "--target", help="The load to carry: 200k (records a second) or 150MB/s."),
    ] = None,
    retention: Annotated[str, typer.Option(help="How long records are kept.")] = "7d",
    utilisation: Annotated[str, typer.Option(help="The most of any resource to plan on using.")] = "80%",
    consumer_groups: Annotated[int | None, typer.Option(min=0, help="By default, as the point ran.")] = None,
    record_size: Annotated[str | None, typer.Option(help="Start from the point nearest this size.")] = None,
    point: Annotated[str | None, typer.Option(help="Start from this point, as summary.csv names it.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of the tables.")] = False,
) -> None:
    """For a target load: the headroom, what runs out first, and the brokers and disk needed."""
    records = megabytes = None
    if rate is not None and (in_bytes := re.fullmatch(r"(.*B)(?:/s)?", rate.strip())):
        megabytes = quantity("--rate", in_bytes[1], units.size) / 1e6
    elif rate is not None:
        records = quantity("--rate", rate, units.rate)
    target = Target(
        records_per_s=records,
        mb_per_s=megabytes,
        retention_seconds=quantity("--retention", retention, units.time_in(None)),
        utilisation=quantity("--utilisation", utilisation, units.share, most=1),
        consumer_groups=consumer_groups,
        record_size=None
        if record_size is None
        else round(quantity("--record-size", record_size, units.size)),
        point=point,
    )
    found = plan(results.read(RunFolder(typed(run))), target)
    print(json.dumps(asdict(found), indent=2) if as_json else sizing.text(found))
