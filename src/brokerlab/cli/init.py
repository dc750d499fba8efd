"""`brokerlab init`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from brokerlab.lab.workspace import create


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to make the workspace.")],
) -> None:
    """Make a workspace, with inventories to edit. Files that are already there are left as they are."""
    added = create(folder)
    print(f"{folder}: {'added ' + ', '.join(added) if added else 'nothing to add'}.")
    local = shlex.quote(str(folder / "inventories" / "local"))
    print(f"Try it on this machine:\n  ansible-playbook brokerlab.kafka.full_benchmark -i {local}")
