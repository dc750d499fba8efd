"""The agents, probes and guards that a stage's trials run with."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime

from brokerlab.cluster import access, in_force, leftovers
from brokerlab.cluster.cleanup import undo
from brokerlab.cluster.live_settings import LiveSettings
from brokerlab.kafka.fleet import Fleet
from brokerlab.lab.cluster import Cluster
from brokerlab.lab.model import Lab
from brokerlab.probe.session import Probes
from brokerlab.results.folder import RunFolder
from brokerlab.results.model import Run, Settling, Spending, Trial
from brokerlab.suite.model import Point
from brokerlab.suite.shape import Shape
from brokerlab.suite.version_changes import AGENT_CLIENT_VERSION, client_versions
from brokerlab.trials.guard import Guard, Limits
from brokerlab.trials.progress import NO_CREDITS, Progress
from brokerlab.trials.runner import Runner
from brokerlab.trials.spending import Spender, with_credits


@dataclass(frozen=True)
class Visit:
    runner: Runner
    unmet: str | None  # why the stage cannot be measured
    adjustments: list[str]  # what it could not apply as asked, to note beside each figure


@contextmanager
def visiting(
    lab: Lab,
    run: Run,
    cluster: Cluster,
    stage: int,
    limits: Limits,
    progress: Progress,
    say: Callable[[str], None],
) -> Iterator[Visit]:
    """`cluster` is as just read back. Unless it ends in an error, it leaves no topic or live setting."""
    assert lab.run_dir
    folder, shape, way_in = RunFolder(lab.run_dir), Shape(**(run.shape or {})), access.load(lab)
    prefix = f"brokerlab-{hashlib.sha256(f'{run.id} {run.seed}'.encode()).hexdigest()[:10]}-"
    cluster_id = way_in.cluster.cluster_id
    with leftovers.editing(lab.state_dir, cluster_id) as left:
        left.topic_prefix = prefix
    overrides = run.stages[stage].overrides
    version = overrides.get("kafka_version", shape.kafka_version)
    unmet = in_force.other_version(version, cluster) or in_force.unmet(overrides, cluster)
    if run.suite.spend_credits and not with_credits(run.cluster or cluster):
        say(NO_CREDITS)

    def waited(settling: Settling) -> None:
        run.stages[stage].settling.append(settling)
        folder.write(run)
        progress.settled(settling)

    def spent(spending: Spending) -> None:
        run.stages[stage].spending.append(spending)
        run.spending_seconds += spending.seconds
        folder.write(run)
        progress.spent(spending)

    with Fleet(way_in.launches(folder.logs)) as fleet, Probes(way_in.targets()) as probes:
        _record(run, stage, cluster, fleet)
        folder.write(run)
        guard = Guard(way_in.cluster, fleet.admin, probes, limits, prefix)
        live = LiveSettings(fleet.admin, lab.state_dir, cluster_id)
        runner = Runner(
            *(way_in.cluster, shape.kafka_version, fleet, probes, guard, live, prefix, progress.tick),
            warmup_limit=limits.warmup_limit * run.suite.scale,
            waited=waited,
            spender=Spender(run.cluster or cluster, run.suite.spend_credits, run.spending_seconds, spent),
        )
        with runner:
            yield Visit(runner, unmet, in_force.new_adjustments(run.cluster or cluster, cluster))
        undo(fleet, lab, cluster_id)


def skipped(point: Point, repeat: int, stage: int, why: str) -> Trial:
    now = datetime.now(UTC)
    return Trial(
        point=point.id, repeat=repeat, stage=stage, started=now, ended=now, status="skipped", reason=why
    )


def _record(run: Run, stage: int, cluster: Cluster, fleet: Fleet) -> None:
    """Note what is in force as the stage begins."""
    settings = run.stages[stage].settings = {host.name: dict(host.settings) for host in cluster.hosts}
    run.versions |= fleet.versions
    if any("kafka_version" in each.overrides for each in run.stages):
        levels = fleet.admin.feature_levels()
        for host in cluster.hosts:
            if host.kafka_version:
                settings[host.name]["kafka"] = {"version": host.kafka_version, **levels}
        # Each stage has the tools of its own version.
        run.versions["kafka_tools"] = run.versions["kafka"]
    if (clients := client_versions(run.suite)) and clients != [AGENT_CLIENT_VERSION]:
        run.versions["kafka_clients"] = ", ".join(clients)
