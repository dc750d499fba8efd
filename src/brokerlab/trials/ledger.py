"""Which of a run's scheduled trials are still to be run."""

from collections import defaultdict
from collections.abc import Iterable

from brokerlab.analysis.figures import headline
from brokerlab.analysis.stats import tight_enough
from brokerlab.results.model import Run, Trial
from brokerlab.suite.model import Point
from brokerlab.trials.search import holds


class Ledger:
    """The trials done so far, as much of them as decides what runs next."""

    def __init__(self, run: Run, trials: Iterable[Trial]) -> None:
        self._run = run
        self.points = {point.id: point for point in run.suite.points}
        self._done: set[tuple[str, int]] = set()
        self._figures: dict[str, list[float]] = defaultdict(list)
        # A point's repeats are split over visits to its stage, against drift. Each visit must have its say.
        self._unvisited: dict[str, set[int]] = defaultdict(set)
        for index, stage in enumerate(run.stages):
            for point, _ in stage.trials:
                self._unvisited[point].add(index)
        self._broken_ramps: dict[tuple[str, int], str] = {}
        for trial in trials:
            self.add(trial)

    def add(self, trial: Trial) -> None:
        point = self.points[trial.point]
        self._done.add((point.id, trial.repeat))
        self._unvisited[point.id].discard(trial.stage)
        if trial.measurement and point.precision:
            self._figures[point.id].append(headline(point, trial.measurement))
        if point.ramp and trial.status != "skipped":
            held, why = holds(point, trial.measurement) if trial.measurement else (False, str(trial.reason))
            if not held:
                self._broken_ramps[point.sweep, trial.repeat] = f"The ramp stopped at {point.id}: {why}"

    def pending(self, stage: int) -> list[tuple[Point, int]]:
        """The points and repeats of a stage that have no trial yet and need one, in order."""
        return [
            (self.points[point], repeat)
            for point, repeat in self._run.stages[stage].trials
            if (point, repeat) not in self._done and not self.is_precise(self.points[point])
        ]

    def is_precise(self, point: Point) -> bool:
        """Whether the point's interval is as tight as the suite asked, so that its other repeats can go."""
        if point.precision is None or self._unvisited[point.id]:
            return False
        return tight_enough(self._figures[point.id], point.precision)

    def reason_to_skip(self, point: Point, repeat: int) -> str | None:
        return self._broken_ramps.get((point.sweep, repeat)) if point.ramp else None

    def grant_spares(self, stage: int) -> list[tuple[Point, int]]:
        """More trials for a stage whose pending ones are done. They are appended to the run's schedule."""
        return []
