"""`brokerlab capacity`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from brokerlab.analysis import results, unit_prices
from brokerlab.analysis.capacity import Target, plan
from brokerlab.inputs import units
from brokerlab.paths import typed
from brokerlab.report import sizing
from brokerlab.report.optimum import answer as optimum
from brokerlab.report.options import Retention, Utilisation, quantity, retention_by_workload
from brokerlab.results.folder import RunFolder


def command(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.")],
    rate: Annotated[
        str | None,
        typer.Option(
            "--rate",
            "--target",
            help="The load to carry: 5x (the suite's rates), 200k (records a second), 150MB/s or 1Gbit/s.",
        ),
    ] = None,
    retention: Retention = None,
    utilisation: Utilisation = "80%",
    consumer_groups: Annotated[int | None, typer.Option(min=0, help="By default, as the point ran.")] = None,
    record_size: Annotated[str | None, typer.Option(help="Start from the point nearest this size.")] = None,
    point: Annotated[str | None, typer.Option(help="Start from this point, as summary.csv names it.")] = None,
    prices: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A YAML file of cloud_prices, in place of the run's.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of the tables.")] = False,
) -> None:
    """For a target load: the headroom, what runs out first, the brokers and disk needed, and their cost."""
    records = megabytes = times = None
    if rate is not None and rate.strip().lower().endswith(("x", "\u00d7", "%")):
        times = quantity("--rate", rate, units.factor, most=1e6)
    elif rate is not None and units.is_byte_rate(rate):
        megabytes = quantity("--rate", rate, units.byte_rate) / 1e6
    elif rate is not None:
        records = quantity("--rate", rate, units.rate)
    kept = retention_by_workload(retention or [])
    target = Target(
        records_per_s=records,
        mb_per_s=megabytes,
        retention_seconds=kept.pop("", Target.retention_seconds),
        utilisation=quantity("--utilisation", utilisation, units.share, most=1),
        consumer_groups=consumer_groups,
        record_size=None
        if record_size is None
        else round(quantity("--record-size", record_size, units.size)),
        point=point,
        times=times,
        workload_retention=kept,
    )
    given = None if prices is None else unit_prices.read(typed(prices))
    found = plan(_analysis(RunFolder(typed(run)), point), target, given)
    print(json.dumps(asdict(found), indent=2) if as_json else sizing.text(found))


def _analysis(folder: RunFolder, point: str | None) -> results.Analysis:
    """Of a search, the recommended settings, or else the start if it is asked for."""
    if not (answer := optimum.read(folder)):
        return results.read(folder)
    optimum.must_be_finished(answer, folder)
    return answer.analysis.only([answer.start if point == answer.start.point.id else answer.recommended])
