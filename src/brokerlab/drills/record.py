"""drills.json, in a run's folder: every case that was planned, with what came of it so far."""

from pathlib import Path

from pydantic import BaseModel

from brokerlab.drills.model import Outcome
from brokerlab.files import write_atomically
from brokerlab.results import stored

FILE = "drills.json"
FORMAT_VERSION = 1


class Record(BaseModel):
    format_version: int = FORMAT_VERSION
    scale: float = 1.0
    outcomes: list[Outcome]


def read(run_dir: Path) -> Record:
    return stored.read(run_dir / FILE, Record, FORMAT_VERSION)


def write(run_dir: Path, record: Record) -> None:
    write_atomically(run_dir / FILE, record.model_dump_json() + "\n")
