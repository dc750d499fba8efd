"""A kept cluster's last baselines, which give its later runs their ceilings."""

from pathlib import Path

from pydantic import BaseModel

from brokerlab.files import write_atomically
from brokerlab.lab.cluster import Cluster
from brokerlab.results.model import Baseline


class _Kept(BaseModel):
    run: str
    cluster: str
    rows: list[Baseline]


def save(state_dir: Path, cluster: Cluster, run_id: str, rows: list[Baseline]) -> None:
    kept = _Kept(run=run_id, cluster=_identity(cluster), rows=rows)
    write_atomically(state_dir / "baselines.json", kept.model_dump_json())


def load(state_dir: Path, cluster: Cluster) -> list[Baseline]:
    """None of them, if they were taken on another cluster."""
    try:
        kept = _Kept.model_validate_json((state_dir / "baselines.json").read_bytes())
    except (OSError, ValueError):
        return []
    if kept.cluster != _identity(cluster):
        return []
    return [row.model_copy(update={"note": f"{row.note}; taken in run {kept.run}"}) for row in kept.rows]


def _identity(cluster: Cluster) -> str:
    hosts = sorted((host.name, host.hardware.machine_id, host.log_dirs) for host in cluster.hosts)
    return f"{cluster.cluster_id} {hosts}"
