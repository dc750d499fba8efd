"""`brokerlab run`: the main job on several inventories at once."""

import dataclasses
import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from brokerlab.workflow import parallel


def command(
    inventories: Annotated[
        list[Path], typer.Option("--inventory", "-i", help="An inventory. Repeat it for each lab.")
    ],
    extra_vars: Annotated[
        list[str] | None,
        typer.Option("--extra-vars", "-e", help="Variables for every lab, as ansible-playbook takes them."),
    ] = None,
    check: Annotated[bool, typer.Option("--check", help="Stop after the checks and the estimates.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the outcomes as JSON.")] = False,
) -> None:
    """Run the same suite on several inventories at once. One's failure does not stop the others."""
    labs = parallel.read_labs(inventories, extra_vars or [])
    options = [f"--extra-vars={pair}" for pair in extra_vars or []] + ["--check"] * check
    outcomes = parallel.run_all(labs, options, sys.stderr if as_json else sys.stdout)
    if as_json:
        print(json.dumps({"labs": [dataclasses.asdict(outcome) for outcome in outcomes]}, indent=2))
    else:
        print(f"\n{parallel.summary(outcomes)}")
    if not all(outcome.ok for outcome in outcomes):
        raise typer.Exit(1)
