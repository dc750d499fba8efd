"""The answer of a run with `optimize`, and the points of it that count."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from statistics import fmean

from brokerlab.analysis import gaps, naming, scorecard, verdicts
from brokerlab.analysis.gaps import Gaps
from brokerlab.analysis.results import Analysis, Result
from brokerlab.analysis.scorecard import Scorecard
from brokerlab.errors import InputError
from brokerlab.optimize import history
from brokerlab.optimize.engine import conclude
from brokerlab.optimize.model import Changes, Outcome, Seen
from brokerlab.optimize.steps import FINALIST, START
from brokerlab.results.folder import RunFolder
from brokerlab.results.model import Run, Trial
from brokerlab.suite.model import Goal, Point


@dataclass(frozen=True)
class Answer:
    analysis: Analysis  # of every point
    gaps: Gaps
    outcome: Outcome
    tried: Sequence[tuple[Seen, Trial]]  # in the order in which they ran

    @property
    def run(self) -> Run:
        return self.analysis.run

    @property
    def goal(self) -> Goal:
        assert self.run.suite.optimize
        return self.run.suite.optimize.goal

    @property
    def finished(self) -> bool:
        return self.outcome.status != "unfinished"

    @cached_property
    def results(self) -> dict[str, Result]:
        return {each.point.id: each for each in self.analysis.results}

    @cached_property
    def start(self) -> Result:
        """The user's own settings. Half a confirmation is no figure, so an unfinished search has none."""
        found = self.results.get(START)
        if found and self.finished:
            return found
        point = found.point if found else self.run.suite.base or Point()
        point = point.model_copy(update={"id": START, "sweep": START.partition("/")[0]})
        return Result(point, "not_run", "The search has not finished.", 0, None)

    @property
    def finalist(self) -> Result | None:
        """What was set against the start, whether or not it won."""
        return self.results.get(FINALIST) if self.finished else None

    @property
    def winner(self) -> Result | None:
        return self.finalist if self.outcome.changes else None

    @property
    def recommended(self) -> Result:
        return self.winner or self.start

    @property
    def standing(self) -> list[Result]:
        """The start, and the winner if there is one."""
        return [self.start, *filter(None, [self.winner])]

    @cached_property
    def card(self) -> Scorecard:
        return scorecard.of(*self.narrowed([self.recommended]))

    @property
    def verdict(self) -> verdicts.Verdict | None:
        return next((each.verdict for each in self.card.entries), None)

    @cached_property
    def restarts(self) -> list[int]:
        """The numbers of the trials that had other host settings than the trial before."""
        stages = pairwise(trial.stage for _, trial in self.tried)
        return [number for number, (last, own) in enumerate(stages, start=2) if own != last]

    def narrowed(self, results: Sequence[Result]) -> tuple[Analysis, Gaps]:
        names = {each.point.id for each in results}
        missing = {point: count for point, count in self.gaps.by_point.items() if point in names}
        return self.analysis.only(results), replace(self.gaps, by_point=missing)

    def confirming(self, result: Result) -> list[Seen]:
        return [seen for seen, trial in self.tried if self.finished and trial.point == result.point.id]

    def figure(self, result: Result) -> float | None:
        """The goal's: the mean of a point's confirming trials that carried their load."""
        found = [seen.figure for seen in self.confirming(result) if seen.figure and seen.sound]
        return fmean(found) if found else None

    @cached_property
    def starts(self) -> dict[str, str]:
        """The value that each key of the space began with, as a suite would have it typed."""
        space = self.run.search.space if self.run.search else []
        return {each.key: each.values[each.start] for each in space if each.start is not None}

    def in_lab(self, changes: Changes) -> dict[str, str]:
        """As a point's `varied` has them: with sizes in bytes, and shrunk by lab_scale."""
        return {key: self._in_lab.get((key, value), value) for key, value in changes.items()}

    @cached_property
    def _in_lab(self) -> dict[tuple[str, str], str]:
        found = {}
        for seen, trial in self.tried:
            point = self.results[trial.point].point
            for key in () if point.skipped else seen.changes.keys() & point.varied.keys():
                found[key, seen.changes[key]] = naming.plain(point.varied[key])
        return found


def read(folder: RunFolder) -> Answer | None:
    """None unless the run's suite has `optimize`."""
    run = folder.read()
    if not run.suite.optimize:
        return None
    trials = list(folder.trials())
    analysis, missing = gaps.of(run, trials)
    if not run.search:
        return Answer(analysis, missing, Outcome("unfinished"), [])
    by_step = {(each.point, each.repeat): each for each in trials}
    ran = [trial for step in run.search.steps if (trial := by_step.get((step.point, step.repeat)))]
    seen = history.seen(run, ran)
    return Answer(analysis, missing, conclude(history.problem(run), seen), list(zip(seen, ran, strict=True)))


def counted(folder: RunFolder, with_start: bool = False) -> tuple[Analysis, Gaps]:
    """Any run's analysis. Of a search it has only the recommended settings, on their confirming trials."""
    if not (answer := read(folder)):
        return gaps.read(folder)
    return answer.narrowed(answer.standing if with_start else [answer.recommended])


def must_be_finished(answer: Answer, folder: RunFolder) -> None:
    if not answer.finished:
        raise InputError(
            f"the search in {folder.path} has not finished, so none of its settings is confirmed. "
            f"To go on, run it again with lab_resume={folder.path}"
        )
