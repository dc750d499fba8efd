"""`brokerlab compare`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from brokerlab.analysis import regression
from brokerlab.analysis.compare import compare
from brokerlab.errors import InputError
from brokerlab.inputs import units
from brokerlab.paths import typed
from brokerlab.report import comparison
from brokerlab.report.optimum.answer import counted
from brokerlab.report.options import quantity
from brokerlab.results.folder import RunFolder
from brokerlab.workflow.build_report import save


def command(
    runs: Annotated[
        list[Path], typer.Argument(metavar="RUN...", help="Two or more runs; changes are from the first.")
    ],
    fail_below: Annotated[
        str | None,
        typer.Option(
            metavar="5%", help="Exit 1 if a later run is significantly worse than the first by more."
        ),
    ] = None,
    pool: Annotated[bool, typer.Option(help="Take runs of one set-up together.")] = True,
    output: Annotated[Path, typer.Option("--output", "-o", help="Where to write the page.")] = Path(
        "compare.html"
    ),
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of the table.")] = False,
    strict: Annotated[
        bool,
        typer.Option("--strict", help="With --fail-below, exit 3 if such a loss could have gone unseen."),
    ] = False,
) -> None:
    """Compare clouds, sizes, versions, or before and after."""
    if len(runs) < 2:
        raise InputError("compare needs two or more runs. For one, use `brokerlab report`.")
    if len(runs) > 2 and len({typed(run).resolve() for run in runs}) < len(runs):
        raise InputError("a run is named twice, and would count as its own repeat. Name each once.")
    if strict and fail_below is None:
        raise InputError("--strict needs the loss that it is to rule out. Add --fail-below, such as 5%.")
    allowed = None
    if fail_below is not None:
        # 100% is left out: nothing can be worse by more, so the gate could never fail.
        allowed = quantity("--fail-below", fail_below, units.share, most=0.999, zero=True)
    analyses = [counted(RunFolder(typed(run)), with_start=True)[0] for run in runs]
    found = compare(analyses, pool)
    verdict = None if allowed is None else regression.check(analyses, allowed, strict)
    save(typed(output), comparison.page(found, verdict))
    if as_json:
        print(json.dumps(comparison.data(found, verdict), indent=2))
    else:
        print(f"{comparison.text(found, verdict)}\n\nPage: {typed(output)}")
    if verdict and verdict.exit_code:
        print(verdict, file=sys.stderr)
        raise typer.Exit(verdict.exit_code)
