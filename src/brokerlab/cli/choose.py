"""`brokerlab choose`."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from brokerlab import formatting as fmt
from brokerlab.analysis.demand import Target
from brokerlab.choose.conclusion import EXIT_CODES, figures, headline, label, money
from brokerlab.choose.model import Choice
from brokerlab.choose.suites import as_yaml
from brokerlab.inputs import units
from brokerlab.paths import typed
from brokerlab.report.options import Retention, Utilisation, check_output, quantity, retention_by_workload
from brokerlab.report.terminal import bullets, paragraph
from brokerlab.results.lifecycle import check_results_dir
from brokerlab.workflow import choice_inputs
from brokerlab.workflow.choice import DATA, PAGE, PROFILE, Chooser
from brokerlab.workflow.choice_jobs import Playbooks


def command(
    suite: Annotated[str, typer.Argument(metavar="SUITE", help="Its base is the load, with its bounds.")],
    inventories: Annotated[
        list[Path], typer.Option("--inventory", "-i", help="An inventory with cloud_candidates. Repeat it.")
    ],
    extra_vars: Annotated[
        list[str] | None,
        typer.Option("--extra-vars", "-e", help="Variables for every lab, as ansible-playbook takes them."),
    ] = None,
    retention: Retention = None,
    utilisation: Utilisation = "80%",
    max_brokers: Annotated[int, typer.Option(min=2, max=200, help="The largest cluster to consider.")] = 24,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The folder for the page and the runs.")
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Print the plan and its cost. Create nothing.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of the summary.")] = False,
) -> None:
    """Find the cheapest of the cloud_candidates that carries a load within its bounds, with a broker down.

    Exit 0 if it is confirmed, 3 if a cheaper one is not ruled out, and 1 if none is confirmed.
    Exit 4 if a lab was not destroyed.
    """
    kept = retention_by_workload(retention or [])
    target = Target(
        retention_seconds=kept.pop("", Target.retention_seconds),
        utilisation=quantity("--utilisation", utilisation, units.share, most=1),
        workload_retention=kept,
    )
    progress = sys.stderr if as_json else sys.stdout

    def say(text: str) -> None:
        # A closed terminal is no reason to leave a lab or the page unfinished.
        with suppress(OSError):
            print("\n".join(map(fmt.printable, text.splitlines())), file=progress, flush=True)

    inputs = choice_inputs.read(suite, inventories, extra_vars or [], target, max_brokers)
    lab = next(iter(inputs.sites.values())).lab
    if output:
        check_output(typed(output), (PAGE, DATA, PROFILE, "runs", "suites"))
    check_results_dir(lab.model_copy(update={"results_dir": typed(output)}) if output else lab)
    chooser = Chooser(inputs, Playbooks(extra_vars or [], progress), say)
    choice = chooser.so_far("planned")
    say("\n".join(_plan(choice)))
    if not check:
        folder = typed(output) if output else lab.results_dir / f"choose-{chooser.started:%Y%m%d-%H%M%S}"
        choice = chooser.run(folder)
        say("\n".join([*_summary(choice), "", f"Page: {folder / PAGE}"]))
    if as_json:
        print(choice.model_dump_json(indent=2))
    # A plan that rules out every candidate has its answer already.
    is_hopeless = check and not any(each.least for each in choice.candidates)
    raise typer.Exit(EXIT_CODES["none" if is_hopeless else choice.status])


def _table(choice: Choice) -> Iterator[str]:
    head = ("candidate", "brokers", f"{choice.currency} a month", "basis", "")
    rows = [(e.name, *figures(e), e.basis, label(e, choice)) for e in choice.candidates]
    yield fmt.table(head, rows, right=(1, 2))
    yield from (paragraph(f"{e.name}: {' '.join(e.why)}", "- ") for e in choice.candidates if e.why)


def _plan(choice: Choice) -> Iterator[str]:
    rate = fmt.number(sum(each.records_per_s for each in choice.workloads))
    yield ""
    yield paragraph(
        f"The load is {rate} records/s, with one broker down and the rest at most "
        f"{fmt.percent(choice.utilisation)} used. The candidates are measured in this order, and each only "
        "if it could still be the cheapest:"
    )
    yield from _table(choice)
    found, limit = choice.estimates, choice.spending_limit
    most = found.at_most if limit is None else min(found.at_most, limit)
    yield ""
    yield paragraph(
        f"The search costs about {money(found.first_wins)} {choice.currency} if the first wins, and "
        f"{money(found.each_once)} if each is measured once. Its estimate is at most {money(most)}"
        + (
            ". Set cloud_spending_limit to spend less."
            if limit is None
            else f", within a limit of {money(limit)}."
        )
    )
    yield from (paragraph(each) for each in choice.prices)
    yield from bullets("Read with care:", choice.cautions)


def _summary(choice: Choice) -> Iterator[str]:
    yield ""
    yield from _table(choice)
    yield from bullets("Read with care:", choice.cautions)
    yield ""
    for each in choice.candidates[:1]:
        if each.outcome == "chosen" and (size := each.enough):
            yield paragraph(
                f"The {'choice' if choice.confirmed else 'best so far'}: "
                f"{size.brokers} brokers of {size.variables['cloud_broker_type']} in "
                f"{each.place}, each with {size.disks}, for {money(size.monthly_cost)} {choice.currency} "
                "a month."
            )
            yield from (f"  {line}" for line in as_yaml(choice.variables).splitlines())
    yield paragraph(headline(choice))
    labs = fmt.count(sum(each.run is not None for each in choice.attempts), "lab")
    yield f"The search spent about {money(choice.spent)} {choice.currency}, on {labs}."
