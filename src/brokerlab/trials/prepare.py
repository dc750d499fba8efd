"""Fixing what a run will do, once its cluster is up."""

import dataclasses
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from brokerlab.analysis.ledger import Ledger
from brokerlab.baseline import kept
from brokerlab.cluster import access, leftovers, versions, zones
from brokerlab.kafka.fleet import CommandFailed, Fleet
from brokerlab.lab.cluster import Cluster
from brokerlab.lab.model import Lab
from brokerlab.probe.session import Probes
from brokerlab.results import payload_hashes
from brokerlab.results.folder import RunFolder
from brokerlab.results.model import Run
from brokerlab.suite.fit import check_runnable
from brokerlab.suite.load import load_suite
from brokerlab.suite.shape import measured_shape
from brokerlab.suite.version_changes import kafka_versions
from brokerlab.trials import resume
from brokerlab.trials.schedule import schedule


def prepare(lab: Lab, cluster: Cluster, say: Callable[[str], None]) -> list[dict[str, Any]]:
    """Write the suite and its schedule into run.json. Returns the stages that the playbook is to visit."""
    assert lab.run_dir
    folder = RunFolder(lab.run_dir)
    way_in = access.load(lab)
    if cluster.kind == "external":
        cluster = way_in.cluster  # with what Kafka said of itself
    with folder.editing() as run:
        if run.stages and run.cluster:
            resume.check_cluster(folder.path, run.cluster, cluster)
            anew = ", on a new deployment of the same set-up" * (run.cluster.cluster_id != cluster.cluster_id)
            run.notes.append(f"The run was resumed at {datetime.now(UTC):%Y-%m-%d %H:%M} UTC{anew}.")
        else:
            _plan(run, lab, cluster, _free_bytes(way_in))
    for point in run.suite.points:
        if point.skipped:
            say(f"Skipping {point.id}: {point.skipped}")
    # A search schedules its own trials, one by one.
    stages = [] if run.suite.optimize else _to_visit(run, Ledger(run, folder.trials()))
    _check_zones(run, way_in, folder.logs)
    others = {stage["overrides"].get("kafka_version") for stage in stages} - {None}
    if others and cluster.metadata_mode == "kraft":
        with Fleet(way_in.launches(folder.logs)[:1]) as fleet:
            versions.check_disposable(fleet.admin, sorted(others))
    with leftovers.editing(lab.state_dir, cluster.cluster_id) as left:
        left.staged = any(stage["converge"] for stage in stages)
    return stages


def _plan(run: Run, lab: Lab, cluster: Cluster, free_bytes: int | None) -> None:
    shape = measured_shape(cluster, free_bytes)
    run.suite = load_suite(lab.suite, shape, lab.scale)
    check_runnable(run.suite)
    run.payload_hashes = payload_hashes.of_suite(run.suite)
    run.cluster, run.shape = cluster, shape.model_dump(mode="json")
    run.baselines = run.baselines or kept.load(lab.state_dir, cluster)
    if not run.suite.optimize:
        run.stages = schedule(run.suite, run.seed, shape.kafka_version, shape.own_brokers())
    if cluster.kafka_version:
        run.versions["kafka"] = ", ".join(kafka_versions(run.suite, cluster.kafka_version))


def _check_zones(run: Run, way_in: access.Access, logs: Path) -> None:
    """By what the brokers say of themselves, which for an external cluster could not be known sooner."""
    if not zones.is_needed(run.suite):
        return
    with Fleet(way_in.launches(logs)[:1]) as fleet:
        nodes = fleet.admin.describe_cluster().nodes
        load = {host.name: host.rack for host in way_in.cluster.group("load")}
        zones.check_racks(run.suite, {f"broker {node.id}": node.rack for node in nodes}, load)
        if way_in.cluster.kind == "external":
            with suppress(CommandFailed):  # a managed cluster may keep its settings to itself
                zones.check_selector(run.suite, fleet.admin.broker_configs(nodes[0].id))


def _to_visit(run: Run, ledger: Ledger) -> list[dict[str, Any]]:
    stages = []
    in_force: dict[str, Any] = {}
    for index, stage in enumerate(run.stages):
        if ledger.pending(index):
            stages.append(
                {"index": index, "overrides": stage.overrides, "converge": stage.overrides != in_force}
            )
            in_force = stage.overrides
    return stages


def _free_bytes(way_in: access.Access) -> int | None:
    """The free space of the broker that has least."""
    # Without a broker's config file to find it by, a probe does not stop to attach to the JVM.
    targets = [
        dataclasses.replace(target, host=target.host.model_copy(update={"config_file": None}))
        for target in way_in.targets()
        if target.host.log_dirs
    ]
    with Probes(targets) as probes:
        free = [list(sample.free_bytes.values()) for sample in probes.latest().values() if sample.free_bytes]
    if not free:
        return None
    return min(map(min, free)) // len(free) if way_in.cluster.kind == "local" else min(map(sum, free))
