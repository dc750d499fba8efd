"""Seeing to it that an interrupted drill's faults are undone, even where its helper died with it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel

from brokerlab.cluster import access
from brokerlab.drills.fault_injectors import FaultInjectors
from brokerlab.files import write_atomically
from brokerlab.lab.model import Lab


class _Note(BaseModel):
    """In the lab's state for as long as a fault may be in force."""

    format_version: int = 1
    cluster_id: str
    config_dirs: dict[str, str]


@contextmanager
def answerable(lab: Lab, config_dirs: Mapping[str, str]) -> Iterator[None]:
    """If the block does not end well, `mend` knows that there is work for it."""
    note = _Note(cluster_id=access.load(lab).cluster.cluster_id, config_dirs=dict(config_dirs))
    write_atomically(_file(lab), note.model_dump_json())
    yield
    _file(lab).unlink()


def mend(lab: Lab) -> bool:
    """Returns whether a drill had been left unfinished. The cluster is healthy afterwards."""
    if not _file(lab).exists():
        return False
    note = _Note.model_validate_json(_file(lab).read_bytes())
    # A note about another cluster went out of date when that was destroyed.
    current = access.exists(lab) and access.load(lab).cluster.cluster_id == note.cluster_id
    if current:
        with FaultInjectors(
            lab.name, access.load(lab), note.config_dirs, lab.state_dir / "tidy-logs"
        ) as crew:
            crew.mend()
    _file(lab).unlink()
    return current


def _file(lab: Lab) -> Path:
    return lab.state_dir / "drilling.json"
