"""The `brokerlab` command. Each module here is one subcommand, and has a function named `command`."""

import importlib
import pkgutil
import sys

import typer

from brokerlab.errors import LabError


def _application(wanted: str | None) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback(help="Deploy Apache Kafka, sweep its settings and report what won.")(lambda: None)
    modules = {module.name.replace("_", "-"): module.name for module in pkgutil.iter_modules(__path__)}
    # Importing only the command that was asked for keeps scipy out of the start-up of the others.
    for name in [wanted] if wanted in modules else sorted(modules):
        app.command(name)(importlib.import_module(f"{__name__}.{modules[name]}").command)
    return app


def main() -> None:
    """Exit 0 on success, 1 on a failed check, 2 on bad input."""
    try:
        _application(sys.argv[1] if len(sys.argv) > 1 else None)(prog_name="brokerlab")
    except LabError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
