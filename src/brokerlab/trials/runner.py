"""One trial of the schedule, with all that goes round it: settings, guards, searches and metrics."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Self

from brokerlab.analysis.figures import mean
from brokerlab.cluster.live_settings import LiveSettings
from brokerlab.errors import LabError
from brokerlab.inputs.units import show_time
from brokerlab.kafka.fleet import CommandFailed, Fleet
from brokerlab.lab.cluster import Cluster
from brokerlab.probe.metrics import Series
from brokerlab.probe.session import Probes
from brokerlab.remote.link import Link
from brokerlab.results.model import Measurement, Settling, Trial
from brokerlab.suite import mix
from brokerlab.suite.estimate import AGENT_SETTLING_SECONDS
from brokerlab.suite.model import Point
from brokerlab.suite.stages import live_settings
from brokerlab.trials import settling, shares, space
from brokerlab.trials.guard import Guard
from brokerlab.trials.hopeless import Floor
from brokerlab.trials.progress import SPENDING
from brokerlab.trials.search import Seek, search_of
from brokerlab.trials.spending import Spender
from brokerlab.trials.trial import Hooks, Tick, TrialFailed, run_trial, use_agents
from brokerlab.trials.turnover import Turnover
from brokerlab.trials.watch import EndedEarly, OpenedTooSoon

_SHORTEST_SPELL = 1.0
# A shorter warm-up ends before its window could be put off.
_SHORTEST_COVER = 0.5
# After so many warm-ups that a deletion outlasted, the stage waits for each deletion.
_RETRIES = 2


@dataclass
class Runner:
    """Runs trials on one stage of one cluster. As a context manager, it ends its background work."""

    cluster: Cluster
    kafka_version: str
    fleet: Fleet
    probes: Probes
    guard: Guard
    live: LiveSettings
    prefix: str
    show: Callable[[str, float], None]
    _parent: int = field(default_factory=os.getppid)
    warmup_limit: float = 0.0  # the longest wait to settle, in seconds
    waited: Callable[[Settling], None] = lambda settling: None
    spender: Spender | None = None

    def __post_init__(self) -> None:
        patience = self.guard.limits.settle_seconds
        self._turnover = Turnover(self.fleet.admin, self.prefix, self.probes.leftovers, patience)
        self._stage = self._agents = Settling(seconds=0)
        self._warm_links: list[Link] = self.fleet.links
        self._is_clean = False
        self._retries_left = _RETRIES
        self._doing: str | None = None  # shown in place of a trial's phases
        self._floor: Floor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self._turnover.__exit__(failure)

    def prime(self, points: Sequence[Point]) -> None:
        """Drive each kind of work in `points`, unrecorded, until the JVMs have settled or the time is up."""
        # Other flags would restart the agents, which then start cold again.
        # Among several clients, only the agent's own can run every kind of work.
        client, *others = {point.client_version for point in points}
        agents = {"client_jvm": points[0].client_jvm, "client_version": None if others else client}
        same_agents = [mix.changed(point, **agents) for point in points]
        self._stage = self._settle(same_agents, self.warmup_limit, self.cluster.kind != "external")
        # Last, since the credits come back during any pause.
        if self.spender:
            self.spender.before_stage(same_agents, self._spend)

    def run(
        self,
        point: Point,
        repeat: int,
        stage: int,
        following: Point | None = None,
        seek: Seek | None = None,
        floor: Floor | None = None,
    ) -> Trial:
        """A failed trial is returned as such. What ends the whole run is raised, and leaves no trial.

        `following` is the point that is likely to run next. `seek` takes the place of the point's own search.
        A trial that stays under `floor` is ended, and skipped.
        """
        now = datetime.now(UTC)
        trial = Trial(point=point.id, repeat=repeat, stage=stage, started=now, ended=now, status="ok")
        try:
            self._ready_agents(point)
            if self.spender:
                self.spender.before_trial(point, self._spend)
            trial.in_force = self._apply(point)
            self._floor = floor
            if seek := seek or search_of(point):
                measured, trial.search = seek(point, lambda each: self._probe(each, point))
            else:
                measured = self._measure(point, following)
            trial.metrics = self.probes.series(measured.window_start, measured.window_seconds)
            measured.notes += self.probes.gaps()
            for each in (measured, *measured.workloads.values()):
                each.unsettled = self._stage.unsettled or self._agents.unsettled
            trial.measurement = measured
        except TrialFailed as error:
            trial.status, trial.reason = "failed", str(error)
            if isinstance(error, EndedEarly):
                trial.status, trial.ended_early_at = "skipped", error.records_per_s
            # A failing trial does not wait for its topics to go.
            self._is_clean = False
        finally:
            self._floor = None
        # A broker that died in the last second may have gone unseen, and would explain a failure better.
        self.guard.check_brokers()
        if self.spender:
            self.spender.after_trial(point, trial)
        trial.ended = datetime.now(UTC)
        return trial

    def _probe(self, run: Point, point: Point) -> Measurement:
        """One run of `point`'s search."""
        measured = self._measure(run, point)
        if self._floor:
            self._floor.after(run, measured)
        return measured

    def _ready_agents(self, point: Point) -> None:
        use_agents(self.fleet, point, before_restart=self._turnover.pause)
        if self.fleet.links is not self._warm_links and self.warmup_limit:
            self._agents = self._settle([point], min(self.warmup_limit, AGENT_SETTLING_SECONDS), False)

    def _settle(self, points: Sequence[Point], limit: float, may_hurry: bool) -> Settling:
        course, began = settling.SettlingLoad(settling.kinds(points), may_hurry), time.monotonic()
        while (why := course.unsettled()) and (left := began + limit - time.monotonic()) >= _SHORTEST_SPELL:
            spell = course.next()
            spell = mix.changed(spell, duration=min(spell.duration or left, left))
            try:
                measured, series = self._unrecorded(spell)
            except TrialFailed:
                course.drop()
                continue
            shares = {host: mean(metrics.get("compiler_cores", [])) for host, metrics in series.items()}
            course.add(measured, {host: share for host, share in shares.items() if share is not None})
        self._warm_links = self.fleet.links
        if not limit:
            why = "benchmark_warmup_limit is 0, so there was no wait to settle."
        elif why:
            why = f"When the wait to settle ended after {show_time(limit)}, {why}."
        found = Settling(seconds=round(time.monotonic() - began, 1), unsettled=why)
        self.waited(found)
        return found

    def _spend(self, spell: Point) -> tuple[Measurement, dict[str, Series]]:
        self._doing = SPENDING
        try:
            return self._unrecorded(spell)
        finally:
            self._doing = None

    def _unrecorded(self, spell: Point) -> tuple[Measurement, dict[str, Series]]:
        try:
            use_agents(self.fleet, spell, before_restart=self._turnover.pause)
            self._apply(spell)
            measured = self._measure(spell, spell, recorded=False)
        except TrialFailed:
            self.guard.check_brokers()
            self._is_clean = False
            raise
        return measured, self.probes.series(measured.window_start, measured.window_seconds)

    def _apply(self, point: Point) -> dict[str, dict[str, str | None]]:
        names = {host.node_id: host.name for host in self.cluster.group("kafka_broker")}
        try:
            in_force = self.live.apply(live_settings(point, self.kafka_version))
        except CommandFailed as error:
            raise TrialFailed(f"The brokers refused the point's settings: {error}") from None
        return {names[node]: values for node, values in in_force.items() if values}

    def _measure(self, point: Point, following: Point | None, recorded: bool = True) -> Measurement:
        """The last trial's topics may be deleted in this one's warm-up, and never in a recorded window."""
        if self._is_clean and self._retries_left and self._may_overlap(point, recorded):
            try:
                return self._attempt(point, following, [])
            except OpenedTooSoon:
                self._retries_left -= 1
                self._is_clean = False
        try:
            if not self._is_clean:
                self._turnover.clear()
            notes = self._turnover.wait()
        except CommandFailed as error:
            raise TrialFailed(f"The topics of the trial before could not be deleted: {error}") from None
        self._is_clean = True
        self.guard.ready()
        if room := self.guard.room():
            bounded = space.with_retention(point, room, self.cluster.brokers)
            if bounded is not point:
                notes.append("The topics had a retention.bytes, so that the trial could not fill a disk.")
            point = bounded
        return self._attempt(point, following, notes)

    def _may_overlap(self, point: Point, recorded: bool) -> bool:
        """A timed warm-up can hide a deletion, if the disks have room for both trials' data."""
        if point.driver not in ("java", "wire") or point.backlog or point.duration is None:
            return False
        # A longer warm-up would change how these arrive, or what a late consumer finds.
        if point.workloads or mix.steady(point) != point:
            return False
        # A sender with no record due in the window would have ended before the window was put off.
        lanes, rate = shares.producers(point) * point.threads, shares.rate(point)
        if recorded and (point.warmup < _SHORTEST_COVER or (rate and rate * point.duration < 2 * lanes)):
            return False
        room = self.guard.look()
        return room is None or space.fits(point, room, self.cluster.brokers)

    def _attempt(self, point: Point, following: Point | None, notes: list[str]) -> Measurement:
        def after_load() -> None:
            if not self._turnover.is_deleting():
                notes.extend(self._turnover.wait())
            if following:
                self._turnover.prepare(following)

        cold = point.cache == "cold"
        if self._floor:
            self._floor.begin(point)
        hooks = Hooks(
            self._tick,
            before_read=lambda: self.probes.evict(self.prefix) if cold else None,
            after_load=after_load,
            not_yet=self._turnover.is_deleting,
        )
        measured = run_trial(self.fleet, point, self.prefix, hooks, self._turnover)
        measured.notes += notes
        return measured

    def _tick(self, tick: Tick) -> None:
        if os.getppid() != self._parent:
            raise LabError("The playbook has gone, so the trial was stopped.")
        self.guard.during_trial()
        if self._floor:
            self._floor.tick(tick)
        self.show(self._doing or tick.phase, tick.records_per_s)
