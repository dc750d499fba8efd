"""Reading and checking the options that commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from brokerlab.errors import InputError
from brokerlab.inputs.units import Unit, time_in

Retention = Annotated[
    list[str] | None,
    typer.Option(help="How long records are kept: 7d unless given. NAME=1d is for one workload."),
]
Utilisation = Annotated[str, typer.Option(help="The most of any resource to plan on using.")]


def quantity(option: str, text: str, unit: Unit, most: float = 1e18, zero: bool = False) -> float:
    try:
        value = float(unit(text.strip()))
    except ValueError as error:
        raise InputError(f"{option}: {error}") from None
    if value < 0 or (value == 0 and not zero):
        raise InputError(f"{option}: {text!r} must be {'zero or more' if zero else 'more than zero'}.")
    if value > most:
        raise InputError(f"{option}: {text!r} is too large.")
    return value


def retention_by_workload(given: Iterable[str]) -> dict[str, float]:
    """Seconds, from each --retention. The time that names no workload has an empty name."""
    pairs = [each.rpartition("=") for each in given]
    return {name.strip(): quantity("--retention", time, time_in(None)) for name, _, time in pairs}


def check_output(folder: Path, names: Iterable[str]) -> None:
    """Refuse a folder that already holds one of the files to be written."""
    for name in names:
        if (folder / name).exists():
            raise InputError(f"--output: {folder} already has {name}. Name a new folder, or remove it.")
