"""Undoing what a run left on its cluster."""

from brokerlab.agents.fleet import Fleet
from brokerlab.drills import aftermath
from brokerlab.lab import access
from brokerlab.lab.model import Lab
from brokerlab.trials import leftovers
from brokerlab.trials.live import LiveSettings
from brokerlab.trials.topics import delete_topics


def tidy(lab: Lab, converged: bool = False) -> leftovers.Leftovers:
    """Undo what an agent can, and return all that was left. `converged`: the hosts are out of their stage."""
    if not access.exists(lab):
        return leftovers.Leftovers()
    aftermath.mend(lab)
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


def undo(fleet: Fleet, lab: Lab, cluster_id: str) -> None:
    """Put the live settings back, and delete the run's topics and no others."""
    LiveSettings(fleet.admin, lab.state_dir, cluster_id).apply({})
    with leftovers.editing(lab.state_dir, cluster_id) as left:
        if left.topic_prefix:
            delete_topics(fleet.admin, left.topic_prefix)
            left.topic_prefix = None
