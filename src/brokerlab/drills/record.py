"""drills.json, in a run's folder: every case that was planned, with what came of it so far."""

import json
from pathlib import Path

from pydantic import BaseModel

from brokerlab.drills.model import Outcome
from brokerlab.errors import InputError
from brokerlab.files import write_atomically

FILE = "drills.json"
FORMAT_VERSION = 1


class Record(BaseModel):
    format_version: int = FORMAT_VERSION
    scale: float = 1.0
    outcomes: list[Outcome]


def read(run_dir: Path) -> Record:
    file = run_dir / FILE
    try:
        data = json.loads(file.read_bytes())
        if isinstance(data, dict) and data.get("format_version", FORMAT_VERSION) != FORMAT_VERSION:
            raise InputError(
                f"{file}: format_version is {data['format_version']}, and this brokerlab reads "
                f"{FORMAT_VERSION}. Upgrade brokerlab."
            )
        return Record.model_validate(data)
    except ValueError:
        raise InputError(f"{file} is damaged. Restore it from a copy.") from None


def write(run_dir: Path, record: Record) -> None:
    write_atomically(run_dir / FILE, record.model_dump_json() + "\n")
