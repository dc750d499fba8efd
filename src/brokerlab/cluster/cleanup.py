"""Undoing what a run changed on its cluster."""

from brokerlab.cluster import leftovers
from brokerlab.cluster.live_settings import LiveSettings
from brokerlab.kafka.admin import Admin
from brokerlab.kafka.fleet import Fleet
from brokerlab.lab.model import Lab


def delete_topics(admin: Admin, prefix: str) -> None:
    if ours := [name for name in admin.list_topics() if name.startswith(prefix)]:
        admin.delete_topics(ours)


def undo(fleet: Fleet, lab: Lab, cluster_id: str) -> None:
    """Put the live settings back, and delete the run's topics and no others."""
    LiveSettings(fleet.admin, lab.state_dir, cluster_id).apply({})
    with leftovers.editing(lab.state_dir, cluster_id) as left:
        if left.topic_prefix:
            delete_topics(fleet.admin, left.topic_prefix)
            left.topic_prefix = None
