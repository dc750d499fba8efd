"""Reading and checking the options that commands share."""

from collections.abc import Iterable
from pathlib import Path

from brokerlab.errors import InputError
from brokerlab.inputs.units import Unit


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


def check_output(folder: Path, names: Iterable[str]) -> None:
    """Refuse a folder that already holds one of the files to be written."""
    for name in names:
        if (folder / name).exists():
            raise InputError(f"--output: {folder} already has {name}. Name a new folder, or remove it.")
