"""What every role knows of the lab, as `_lab`."""

from pathlib import Path

from pydantic import BaseModel

GROUPS = ("kafka_broker", "kafka_controller", "zookeeper", "load")
CLOUDS = ("aws", "azure", "gcp")


class Lab(BaseModel):
    """The user's choices, checked, with paths made absolute."""

    name: str
    kind: str
    workspace: Path
    state_dir: Path
    results_dir: Path
    suite: str
    scale: float
    profile: str
    keep: bool
    resume: Path | None = None
    brokers: int
    run_dir: Path | None = None
