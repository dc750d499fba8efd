"""`brokerlab recommend`."""

import json
import shlex
from pathlib import Path
from typing import Annotated, Literal

import typer

from brokerlab.analysis import results, sweeps
from brokerlab.analysis.recommend import recommend, starting_profile
from brokerlab.errors import InputError
from brokerlab.paths import typed
from brokerlab.report import advice
from brokerlab.report.optimum import answer as optimum
from brokerlab.report.optimum import data as optimum_data
from brokerlab.report.optimum import text as optimum_text
from brokerlab.report.optimum.advice import recommendation
from brokerlab.results.folder import RunFolder
from brokerlab.workflow.build_report import ADVICE, write_advice


def command(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.")],
    goal: Annotated[
        Literal["throughput", "latency"] | None,
        typer.Option(help="By default throughput, unless every sweep ran at a set rate."),
    ] = None,
    trade_durability: Annotated[
        bool, typer.Option("--trade-durability", help="Let acks, replicas and syncs change too.")
    ] = False,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The folder for the files; by default RUN/recommend."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of the table.")] = False,
) -> None:
    """Write a profile and client settings from what won, and a suite that confirms them together."""
    source = RunFolder(typed(run))
    if answer := optimum.read(source):
        optimum.must_be_finished(answer, source)
        if goal not in (None, answer.goal):
            raise InputError(
                f"--goal: the run searched for {answer.goal}, and confirmed only that. Leave it out."
            )
        analysis, found = answer.analysis, recommendation(answer)
    else:
        analysis = results.read(source)
        if not analysis.measured:
            raise InputError(f"{typed(run)} has no finished trial to recommend from.")
        found = recommend(analysis, sweeps.group(analysis.results), goal, trade_durability)
    folder = typed(output or run / ADVICE)
    # A folder that the user named may hold their own producer.properties.
    written = write_advice(analysis.run, found, folder, must_be_new=bool(output))
    if as_json:
        data = advice.data(found) | {"files": {name: str(folder / name) for name in written}}
        if answer:
            data |= {"status": answer.outcome.status, "gain": optimum_data.gain(answer)}
        print(json.dumps(data, indent=2))
        return
    text = optimum_text.render(answer, found, source.path, folder) if answer else advice.text(found)
    print(f"{text}\n\nWrote {', '.join(written)} in {folder}")
    if found.changes and not answer:
        variables = {
            "lab_suite": str(folder / "confirm.yml"),
            "lab_profile": starting_profile(analysis.run),
            "lab_scale": 1,
        }
        print(
            "Winners found one at a time may not add up. To test them together, run the main job again with"
        )
        print(f"  -e {shlex.quote(json.dumps(variables))}")
