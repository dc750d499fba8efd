"""Undoing what a run left on its cluster."""

from brokerlab.cluster import access, leftovers
from brokerlab.cluster.cleanup import undo
from brokerlab.drills import interrupted
from brokerlab.kafka.fleet import Fleet
from brokerlab.lab.model import Lab


def tidy(lab: Lab, converged: bool = False) -> leftovers.Leftovers:
    """Undo what an agent can, and return all that was left. `converged`: the hosts are out of their stage."""
    if not access.exists(lab):
        return leftovers.Leftovers()
    interrupted.mend(lab)
    way_in = access.load(lab)
    cluster_id = way_in.cluster.cluster_id
    left = leftovers.read(lab.state_dir, cluster_id)
    if left.topic_prefix or left.live:
        with Fleet(way_in.launches(lab.state_dir / "tidy-logs")[:1]) as fleet:
            undo(fleet, lab, cluster_id)
    if converged:
        with leftovers.editing(lab.state_dir, cluster_id) as now:
            now.staged = False
    return left
