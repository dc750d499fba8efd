"""Terraform or OpenTofu for the control machine: the user's own if it will do, else one from conda-forge."""

import json
import shutil
from pathlib import Path

from brokerlab.errors import InputError
from brokerlab.tools import conda
from brokerlab.tools.program import capture

OLDEST = (1, 9)  # the modules check variables against each other


def terraform(chosen: str = "") -> Path:
    """The program to run. `chosen` is a name on the PATH, or a path."""
    for name in [chosen] if chosen else ["terraform", "tofu"]:
        if (found := shutil.which(Path(name).expanduser())) and _is_new_enough(found):
            return Path(found).absolute()
    if chosen:
        raise InputError(
            f"cloud_terraform is {chosen!r}, which is not Terraform or OpenTofu "
            f"{'.'.join(map(str, OLDEST))} or later. Name another, or leave it empty to have one fetched."
        )
    return conda.install("terraform", ["terraform=1.15"]) / "bin" / "terraform"


def _is_new_enough(program: str) -> bool:
    try:
        done = capture(program, "version", "-json", env={"CHECKPOINT_DISABLE": "1"})
        version = json.loads(done.stdout[done.stdout.index("{") :])["terraform_version"]
        return tuple(map(int, version.split(".")[:2])) >= OLDEST
    except (OSError, ValueError, KeyError):
        return False
