"""`brokerlab check`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from brokerlab.analysis import scorecard
from brokerlab.drills import record as drills_record
from brokerlab.errors import InputError, LabError
from brokerlab.paths import typed
from brokerlab.report import gate
from brokerlab.report.optimum.answer import counted
from brokerlab.results.folder import RunFolder
from brokerlab.workflow.build_report import save


def command(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.")],
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write JUnit XML here.")] = None,
    markdown: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write Markdown here.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of the text.")] = False,
) -> None:
    """Exit 0 if every slo was met, 1 if one was missed, 3 if the run cannot tell."""
    folder = RunFolder(typed(run))
    if (folder.path / drills_record.FILE).exists():
        raise InputError(
            f"{folder.path} is a drill's run, which has no `slo` to check. "
            "`brokerlab report` gives its outcomes; give `check` the run of a suite."
        )
    outputs = [
        (typed(path), render) for path, render in ((junit, gate.junit), (markdown, gate.markdown)) if path
    ]
    taken = {(folder.path / name).resolve() for name in ("run.json", "trials.jsonl")}
    for path, _ in outputs:
        if path.resolve() in taken:
            raise InputError(
                f"{path} is the run's own data, or is named twice. Give each output its own file."
            )
        taken.add(path.resolve())
    analysis, missing = counted(folder)
    card = scorecard.of(analysis, missing)
    if not card.entries:
        raise InputError(
            f"no point of {folder.path} has an `slo`, so the check could not fail. "
            "Add one to the suite's base, such as `slo: {p99: 50ms}`, and run it again."
        )
    for path, render in outputs:
        try:
            save(path, render(analysis.run, card))
        except LabError as error:
            # Exit 1 must mean that a bound was missed.
            raise InputError(f"{error} Name a file that can be written.") from None
    print(json.dumps(gate.data(analysis.run, card), indent=2) if as_json else gate.text(analysis.run, card))
    raise typer.Exit(gate.EXIT_CODES[card.status])
