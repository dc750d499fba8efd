"""`brokerlab export-plan`."""

from pathlib import Path
from typing import Annotated

import typer

from brokerlab.paths import typed
from brokerlab.rebalance import plan_file


def command(plan: Annotated[Path, typer.Argument(metavar="PLAN", help="A rebalance's plan.yml.")]) -> None:
    """Print a rebalance plan's steps as the JSON of kafka-reassign-partitions."""
    print(plan_file.export(plan_file.read(typed(plan))), end="")
