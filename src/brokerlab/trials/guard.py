"""Watching the hosts before and during a trial: live brokers, free space, and a settled start."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from brokerlab.errors import InputError, LabError
from brokerlab.inputs import units
from brokerlab.kafka.admin import Admin
from brokerlab.lab.cluster import Cluster
from brokerlab.probe.session import Probes, Sample
from brokerlab.suite.estimate import read_warmup_limit
from brokerlab.trials import space
from brokerlab.trials.trial import TrialFailed
from brokerlab.trials.turnover import await_deletion, leftover_notes

# A second of a slow disk's work. A machine always has some dirty pages.
_SETTLED_DIRTY_BYTES = 64 * 2**20
_ASK_KAFKA_EVERY_SECONDS = 5


class BrokerDown(LabError):
    """Every later figure would be of another cluster."""


@dataclass(frozen=True)
class Limits:
    disk_reserve: int
    settle_seconds: float
    warmup_limit: float = 0.0  # seconds, before lab_scale

    @classmethod
    def parse(cls, disk_reserve: Any, settle_seconds: Any, warmup_limit: Any = 0) -> "Limits":
        limit = read_warmup_limit(warmup_limit)
        try:
            return cls(int(units.size(str(disk_reserve))), float(settle_seconds), limit)
        except ValueError as error:
            raise InputError(
                f"benchmark_disk_reserve is {disk_reserve!r} and benchmark_settle_seconds is "
                f"{settle_seconds!r}: {error} Give a size such as 2GiB, and a number of seconds."
            ) from None


class Guard:
    """Raises TrialFailed for what spoils one trial, and LabError for what ends the run."""

    def __init__(self, cluster: Cluster, admin: Admin, probes: Probes, limits: Limits, prefix: str) -> None:
        self._cluster, self._admin, self._probes = cluster, admin, probes
        self.limits, self.prefix = limits, prefix
        self._disks: list[space.Disk] = []
        self._looked = time.monotonic()

    def before_trial(self) -> list[str]:
        """`ready`, for a caller with no Turnover to wait on. Returns a note if topics outlasted the wait."""
        left = await_deletion(lambda: self._probes.leftovers(self.prefix), self.limits.settle_seconds)
        self.ready()
        return leftover_notes(left)

    def ready(self) -> None:
        """Write out dirty pages and check the hosts, once the last trial's topics are gone."""
        if any((sample.dirty_bytes or 0) > _SETTLED_DIRTY_BYTES for sample in self._probes.now().values()):
            self._probes.flush()
        self.check_brokers()
        self.look()
        if why := space.nearly_full(self._disks, [], 0, self.limits.disk_reserve):
            raise LabError(why)

    def look(self) -> int | None:
        """Read the disks anew, and return their `room`."""
        self._disks, self._looked = self._read_disks(self._probes.now()), time.monotonic()
        return self.room()

    def during_trial(self) -> None:
        samples = self._probes.latest()
        _check_processes(samples)
        seconds = time.monotonic() - self._looked
        if self._cluster.kind == "external" and seconds < _ASK_KAFKA_EVERY_SECONDS:
            return
        disks = self._read_disks(samples)
        if disks == self._disks:
            return
        why = space.nearly_full(disks, self._disks, seconds, self.limits.disk_reserve)
        self._disks, self._looked = disks, time.monotonic()
        if why:
            raise TrialFailed(f"Stopped before the disk filled. {why}")

    def check_brokers(self) -> None:
        _check_processes(self._probes.now())
        if (live := len(self._admin.describe_cluster().nodes)) < self._cluster.brokers:
            raise BrokerDown(
                f"Only {live} of the {self._cluster.brokers} brokers are up. See the brokers' logs."
            )

    def room(self) -> int | None:
        """The bytes that evenly spread replicas may take over the whole cluster, if that is known."""
        if not self._disks:
            return None
        filesystems = 1 if self._cluster.kind == "local" else len(self._disks)
        return min(disk.usable(self.limits.disk_reserve) for disk in self._disks) * filesystems

    def _read_disks(self, samples: Mapping[str, Sample]) -> list[space.Disk]:
        if self._cluster.kind != "external":
            return [
                space.Disk(host, path, free, sample.total_bytes[path])
                for host, sample in samples.items()
                for path, free in sample.free_bytes.items()
            ]
        try:
            found = self._admin.log_dirs(timeout=5)
        except LabError:  # many managed services do not allow the call
            return []
        return [
            space.Disk(f"broker {each.node_id}", each.path, each.usable_bytes, each.total_bytes)
            for each in found
            if each.usable_bytes is not None and each.total_bytes
        ]


def _check_processes(samples: Mapping[str, Sample]) -> None:
    if dead := [host for host, sample in samples.items() if sample.broker_alive is False]:
        raise BrokerDown(
            f"The broker on {', '.join(dead)} has died. Its log is under logs/ in the run's folder."
        )
