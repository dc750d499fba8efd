"""`brokerlab report`."""

from pathlib import Path
from typing import Annotated

import typer

from brokerlab.paths import typed
from brokerlab.results.folder import RunFolder
from brokerlab.workflow.build_report import build


def command(run: Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.")]) -> None:
    """Rebuild a run's summary.csv and report.html, and print its figures."""
    folder = RunFolder(typed(run))
    print(build(folder))
    print(f"\nReport: {folder.path / 'report.html'}")
