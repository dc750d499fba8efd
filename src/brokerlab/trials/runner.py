"""One trial of the schedule, with all that goes round it: settings, guards, searches and metrics."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from brokerlab.agents.fleet import CommandFailed, Fleet
from brokerlab.cluster.model import Cluster
from brokerlab.errors import LabError
from brokerlab.probe.session import Probes
from brokerlab.results.model import Measurement, Trial
from brokerlab.suite.model import Point
from brokerlab.trials import space
from brokerlab.trials.guard import Guard
from brokerlab.trials.live import LiveSettings
from brokerlab.trials.schedule import live_settings
from brokerlab.trials.search import search_producers, search_rate
from brokerlab.trials.tidy import delete_topics
from brokerlab.trials.trial import Hooks, Tick, TrialFailed, run_trial

# Priming takes this share of a stage's time, up to a limit. JIT compilers need about that long on few cores.
_PRIMING_SHARE, _PRIMING_SECONDS = 0.2, 20.0


@dataclass
class Runner:
    """Runs trials on one stage of one cluster."""

    cluster: Cluster
    kafka_version: str
    fleet: Fleet
    probes: Probes
    guard: Guard
    live: LiveSettings
    prefix: str
    show: Callable[[str, float], None]
    _parent: int = field(default_factory=os.getppid)

    def prime(self, points: Sequence[Point]) -> None:
        """Run an unrecorded trial like the first of `points`, so that they do not pay for cold JVMs."""
        point, seconds = points[0], sum(each.warmup + (each.duration or 2.0) for each in points)
        short = {
            "warmup": 0.0,
            "duration": min(_PRIMING_SECONDS, max(1.0, seconds * _PRIMING_SHARE)),
            "records": None,
            "rate": "max" if point.rate == "search" else point.rate,
            "producers": 1 if point.producers == "search" else point.producers,
            "backlog": min(point.backlog, 2**28),
            "cache": "warm",
        }
        try:
            self._measure(point.model_copy(update=short))
        except TrialFailed:
            # The recorded trial will meet the same fault, and report it.
            self.guard.check_brokers()
            delete_topics(self.fleet.admin, self.prefix)

    def run(self, point: Point, repeat: int, stage: int) -> Trial:
        """A failed trial is returned as such. What ends the whole run is raised, and leaves no trial."""
        now = datetime.now(UTC)
        trial = Trial(point=point.id, repeat=repeat, stage=stage, started=now, ended=now, status="ok")
        try:
            trial.in_force = self._apply(point)
            if point.rate == "search":
                measured, trial.search = search_rate(point, self._measure)
            elif point.producers == "search":
                measured, trial.search = search_producers(point, self._measure)
            else:
                measured = self._measure(point)
            trial.metrics = self.probes.series(measured.window_start, measured.window_seconds)
            measured.notes += self.probes.gaps()
            trial.measurement = measured
        except TrialFailed as error:
            trial.status, trial.reason = "failed", str(error)
        # A broker that died in the last second may have gone unseen, and would explain a failure better.
        self.guard.check_brokers()
        if trial.status == "failed":
            # A failing trial does not wait for its topics to go, and the next one would.
            delete_topics(self.fleet.admin, self.prefix)
        trial.ended = datetime.now(UTC)
        return trial

    def _apply(self, point: Point) -> dict[str, dict[str, str | None]]:
        names = {host.node_id: host.name for host in self.cluster.group("kafka_broker")}
        try:
            in_force = self.live.apply(live_settings(point, self.kafka_version))
        except CommandFailed as error:
            raise TrialFailed(f"The brokers refused the point's settings: {error}") from None
        return {names[node]: values for node, values in in_force.items() if values}

    def _measure(self, point: Point) -> Measurement:
        notes = self.guard.before_trial()
        if room := self.guard.room():
            bounded = space.with_retention(point, room, self.cluster.brokers)
            if bounded is not point:
                notes.append("The topics had a retention.bytes, so that the trial could not fill a disk.")
            point = bounded
        cold = point.cache == "cold"
        hooks = Hooks(self._tick, lambda: self.probes.evict(self.prefix) if cold else None)
        measured = run_trial(self.fleet, point, self.prefix, hooks)
        measured.notes += notes
        return measured

    def _tick(self, tick: Tick) -> None:
        if os.getppid() != self._parent:
            raise LabError("The playbook has gone, so the trial was stopped.")
        self.guard.during_trial()
        self.show(tick.phase, tick.records_per_s)
