"""`brokerlab status`."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.live import Live
from rich.text import Text

from brokerlab.cluster import access
from brokerlab.errors import LabError
from brokerlab.status.summary import COMMIT_INTERVAL, Status
from brokerlab.status.view import render
from brokerlab.status.watch import statuses
from brokerlab.workflow import inventory

_ROWS = 15


def command(
    source: Annotated[Path, typer.Option("--inventory", "-i", help="The inventory of a lab that is up.")],
    extra_vars: Annotated[
        list[str] | None, typer.Option("--extra-vars", "-e", help="As given to the playbook.")
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", "-w", help="Refresh until Ctrl-C.")] = False,
    interval: Annotated[
        float, typer.Option(min=0.1, max=3600, help="Seconds over which rates are taken.")
    ] = 2,
    timeout: Annotated[float, typer.Option(min=1, max=600, help="Seconds to wait for each answer.")] = 10,
    every_row: Annotated[bool, typer.Option("--all", help="Show every topic and group.")] = False,
    check: Annotated[bool, typer.Option("--check", help="Exit 1 if the cluster has a problem.")] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON; with --watch, a line each time.")
    ] = False,
    commit_interval: Annotated[
        float, typer.Option(min=0.1, max=3600, help="Seconds between the commits of the slowest group.")
    ] = COMMIT_INTERVAL,
) -> None:
    """Show a cluster's brokers, controller, topics, leaders, partitions in trouble, rates and lag."""
    lab = access.load(inventory.read(source, extra_vars or []).lab())
    brokers = lab.cluster.group("kafka_broker")
    expected = {host.node_id: host.name for host in brokers if host.node_id is not None}
    most = None if every_row else _ROWS
    with (
        tempfile.TemporaryDirectory(prefix="brokerlab-status-") as logs,
        closing(statuses(lab.launches(Path(logs)), expected, interval, timeout, commit_interval)) as stream,
    ):
        if watch:
            with suppress(KeyboardInterrupt):
                _follow(stream, as_json, most, check)
            return
        status = next(stream)
    if isinstance(status, LabError):
        raise status
    if as_json:
        print(status.model_dump_json(indent=2))
    else:
        _console().print(render(status, most))
    _stop_if_unhealthy(status, check)


def _follow(stream: Iterator[Status | LabError], as_json: bool, most: int | None, check: bool) -> None:
    """A cluster that stops answering is shown as such, and asked again."""
    console = _console()
    if as_json or not console.is_terminal:
        for status in stream:
            if isinstance(status, LabError):
                fault = {"healthy": False, "problems": [str(status)]}
                print(json.dumps(fault) if as_json else status, flush=True)
            elif as_json:
                print(status.model_dump_json(), flush=True)
            else:
                console.print(render(status, most), "")
            _stop_if_unhealthy(status, check)
        return
    with Live(Text("Asking the cluster..."), console=console, auto_refresh=False) as live:
        for status in stream:
            shown = Text(str(status), "red") if isinstance(status, LabError) else render(status, most)
            live.update(shown, refresh=True)
            _stop_if_unhealthy(status, check)


def _console() -> Console:
    console = Console()
    return console if console.is_terminal else Console(width=200)


def _stop_if_unhealthy(status: Status | LabError, check: bool) -> None:
    if check and (isinstance(status, LabError) or not status.healthy):
        raise typer.Exit(1)
