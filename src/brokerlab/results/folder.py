"""Reading and writing a run folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from brokerlab.errors import InputError
from brokerlab.files import write_atomically
from brokerlab.results import stored
from brokerlab.results.model import FORMAT_VERSION, Run, Trial


@dataclass(frozen=True)
class RunFolder:
    """`<lab_results_dir>/<run id>/`."""

    path: Path

    @property
    def logs(self) -> Path:
        return self.path / "logs"

    @property
    def _trials_file(self) -> Path:
        return self.path / "trials.jsonl"

    def read(self) -> Run:
        """The contents of run.json."""
        file = self.path / "run.json"
        if not file.is_file():
            raise InputError(f"{self.path} has no run.json. Name a run's folder, such as results/<run id>.")
        return stored.read(file, Run, FORMAT_VERSION)

    def write(self, run: Run) -> None:
        write_atomically(self.path / "run.json", run.model_dump_json(indent=1) + "\n")

    @contextmanager
    def editing(self) -> Iterator[Run]:
        """Change run.json in place."""
        run = self.read()
        yield run
        self.write(run)

    def trials(self) -> Iterator[Trial]:
        """The finished trials. A last line that a crash cut short is not one."""
        if not self._trials_file.exists():
            return
        with self._trials_file.open("rb") as file:
            for number, line in enumerate(file, start=1):
                if not line.strip():
                    continue
                try:
                    yield Trial.model_validate_json(line)
                except ValidationError as error:
                    if line.endswith(b"\n"):
                        raise InputError(
                            f"{self._trials_file}, line {number} is damaged: {stored.first_fault(error)}. "
                            "Restore the line, or delete it to leave that trial out."
                        ) from None

    def append(self, trial: Trial) -> None:
        """Add a trial, and have it on disk before returning."""
        with self._trials_file.open("ab+") as file:
            if file.tell():
                file.seek(-1, os.SEEK_END)
                if file.read(1) != b"\n":
                    file.seek(0)
                    whole, newline, last = file.read().rpartition(b"\n")
                    try:
                        Trial.model_validate_json(last)
                        file.write(b"\n")
                    except ValidationError:
                        file.truncate(len(whole + newline))
            file.write(trial.model_dump_json().encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())
