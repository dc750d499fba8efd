"""The loop over the trials of a suite's `optimize`.

Only the playbook changes the hosts' settings. So the loop runs until the search asks for others, and tells
the playbook which. All that it knows is in the run's folder, from which a killed run goes on.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

from brokerlab.cluster import access, leftovers
from brokerlab.errors import LabError
from brokerlab.kafka.fleet import Fleet
from brokerlab.lab.cluster import Cluster
from brokerlab.lab.model import Lab
from brokerlab.optimize import engine, history, steps
from brokerlab.optimize.model import Changes
from brokerlab.optimize.space import with_starts
from brokerlab.remote.link import AgentLost
from brokerlab.results.folder import RunFolder
from brokerlab.results.model import Search, Step, Trial
from brokerlab.suite import estimate
from brokerlab.suite.load import load_variants
from brokerlab.suite.model import Point
from brokerlab.suite.optimize_rules import is_paced
from brokerlab.suite.shape import Shape
from brokerlab.suite.stages import stage_overrides
from brokerlab.trials.guard import BrokerDown, Limits
from brokerlab.trials.hopeless import Floor
from brokerlab.trials.search_progress import SearchProgress
from brokerlab.trials.short_search import short_search
from brokerlab.trials.visit import Visit, skipped, visiting

_ASK_SECONDS = 15


@dataclass(frozen=True)
class Order:
    """What the playbook is to do before it calls again."""

    overrides: dict[str, Any]  # put these host settings in force
    since: float  # when this was asked, as a Unix time
    kill: list[str]  # first end these hosts' brokers, which do not answer
    mends: bool = False  # they are the user's own, after others did harm


class Optimizer:
    def __init__(self, lab: Lab, limits: Limits, say: Callable[[str], None]) -> None:
        assert lab.run_dir
        self._lab, self._limits, self._say = lab, limits, say
        self._folder = RunFolder(lab.run_dir)
        run = self._run = self._folder.read()
        self._shape = Shape(**(run.shape or {}))
        self._variants = load_variants(lab.suite, self._shape, lab.scale)
        self._is_paced = is_paced(run.suite)
        if not run.search:
            run.search = Search(
                space=with_starts(run),
                trial_seconds=estimate.trial_seconds(run.suite, self._shape),
                restart_seconds=estimate.restart_seconds(run.suite, self._shape, limits.warmup_limit),
            )
            run.suite.points = []
        self._search = run.search
        self._problem = replace(history.problem(run), allows=lambda each: not self._point_for(each).skipped)
        self._seen = history.seen(run, self._folder.trials())
        self._progress = SearchProgress(self._problem, self._seen, say)

    def advance(self, cluster: Cluster, done: Order | None, failure: str | None) -> Order | None:
        """Run what can be run once the playbook has `done` an order, or failed to. None ends the search."""
        if done and failure and done.mends:
            raise LabError(f"The cluster did not recover with your own settings. {failure}")
        if done and failure:
            return self._recover(failure, done.since, "The brokers did not start with these settings")
        in_force = done.overrides if done else {}
        if self._next() and self._wanted == in_force:
            began = time.time()
            try:
                self._visit(cluster, done.since if done else began)
            except BrokerDown as error:
                return self._recover(str(error), time.time(), "A broker went down with these settings")
        return self._order(self._wanted, []) if self._next() else None

    @property
    def _wanted(self) -> dict[str, Any]:
        return self._run.stages[-1].overrides

    def _next(self) -> Step | None:
        """The step that has no trial yet. It is written down first, so that a resumed run takes it up."""
        if len(self._seen) == len(self._search.steps) and not self._search.finished:
            if ask := engine.ask(self._problem, self._seen):
                steps.add(self._run, ask, self._point_for, self._overrides)
            self._search.finished = ask is None
            self._folder.write(self._run)
        return self._search.steps[-1] if len(self._seen) < len(self._search.steps) else None

    def _visit(self, cluster: Cluster, since: float) -> None:
        run, stage = self._run, len(self._run.stages) - 1
        with visiting(self._lab, run, cluster, stage, self._limits, self._progress, self._say) as visit:
            try:
                if not visit.unmet:
                    visit.runner.prime(self._kinds_of_work())
                self._search.steps[-1].restart_seconds += time.time() - since
                self._folder.write(run)
                while (step := self._next()) and stage == len(run.stages) - 1:
                    self._add(step, self._try(visit, step, stage))
            except (BrokerDown, AgentLost):
                raise
            except LabError as error:
                # A broker that is dying fails other calls first.
                try:
                    visit.runner.guard.check_brokers()
                except LabError:
                    raise BrokerDown(str(error)) from None
                raise

    def _kinds_of_work(self) -> list[Point]:
        """The pending point, and the same with each value that a trial in this stage may take."""
        changes = self._search.steps[-1].changes
        others = (
            {**changes, each.key: value}
            for each in self._search.space
            # Live broker settings are left out: one that kills a broker must be blamed on its own trial.
            if not each.restart and not each.key.startswith("broker.")
            for value in ((each.values[0], each.values[-1]) if each.ordered else each.values)
        )
        points = (self._point_for(each) for each in (changes, *others))
        return [point for point in points if not point.skipped and self._overrides(point) == self._wanted]

    def _try(self, visit: Visit, step: Step, stage: int) -> Trial:
        point = self._point(step)
        self._progress.begin_step(step, point)
        if why := visit.unmet or point.skipped:
            return skipped(point, step.repeat, stage, why)
        floor = None
        if step.hopeless_below:
            floor = Floor(history.as_rate(point, step.hopeless_below))
        elif step.phase == "explore" and step.changes and not self._problem.higher_is_better:
            floor = Floor(None)
        seek = partial(short_search, fine=step.phase == "confirm") if self._is_paced else None
        trial = visit.runner.run(point, step.repeat, stage, point, seek, floor)
        if trial.measurement:
            trial.measurement.notes += visit.adjustments
        return trial

    def _add(self, step: Step, trial: Trial) -> None:
        self._folder.append(trial)
        self._seen.append(history.observe(self._run, step, trial))
        self._progress.end(trial)

    def _recover(self, why: str, began: float, what: str) -> Order:
        """Record a bad result, and ask for the user's own settings. If those fail too, the run ends."""
        step = self._search.steps[-1]
        is_external = self._lab.kind == "external"  # its brokers are not the lab's to mend
        if is_external or not step.changes or len(self._seen) == len(self._search.steps):
            raise LabError(why)
        trial = Trial(
            point=step.point,
            repeat=step.repeat,
            stage=len(self._run.stages) - 1,
            started=datetime.fromtimestamp(began, UTC),
            ended=datetime.now(UTC),
            status="failed",
            reason=f"{what}. {why}",
        )
        self._progress.begin_step(step, self._point(step))
        self._add(step, trial)
        return self._order(self._overrides(self._point_for({})), self._silent_brokers(), mends=True)

    def _order(self, overrides: dict[str, Any], kill: list[str], mends: bool = False) -> Order:
        with leftovers.editing(self._lab.state_dir, access.load(self._lab).cluster.cluster_id) as left:
            left.staged = True
        return Order(overrides, time.time(), kill, mends)

    def _silent_brokers(self) -> list[str]:
        way_in = access.load(self._lab)
        with Fleet(way_in.launches(self._folder.logs)[:1]) as fleet:
            try:
                up = {node.id for node in fleet.admin.describe_cluster(_ASK_SECONDS).nodes}
            except LabError:
                up = set()
        return [host.name for host in way_in.cluster.group("kafka_broker") if host.node_id not in up]

    def _point(self, step: Step) -> Point:
        return next(point for point in self._run.suite.points if point.id == step.point)

    def _point_for(self, changes: Changes) -> Point:
        point = self._variants.point(changes)
        return point.model_copy(update={"rate": "search"}) if self._is_paced else point

    def _overrides(self, point: Point) -> dict[str, Any]:
        return stage_overrides(point, self._shape.kafka_version, self._shape.own_brokers())
