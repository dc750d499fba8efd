"""The lines that show how far a suite's `optimize` has come."""

import time
from collections.abc import Callable, Sequence

from brokerlab import formatting as fmt
from brokerlab.analysis import naming
from brokerlab.optimize.model import Problem, Seen
from brokerlab.results.model import Step, Trial
from brokerlab.suite.model import Point
from brokerlab.trials.progress import Progress, duration, outcome

_PHASES = {"explore": "searching", "prune": "pruning", "confirm": "confirming"}


class SearchProgress(Progress):
    def __init__(self, problem: Problem, seen: Sequence[Seen], say: Callable[[str], None]) -> None:
        """`seen` grows as the search goes on."""
        super().__init__([], [], 0, say)
        self._problem, self._seen = problem, seen

    def begin_step(self, step: Step, point: Point) -> None:
        most = f" of up to {self._problem.trials}" if self._problem.trials else ""
        settings = naming.settings(point.varied) if step.changes else "your settings"
        self._heading = f"trial {len(self._seen) + 1}{most}, {_PHASES[step.phase]} ({settings})"
        self._began = self._spoke = time.monotonic()

    def end(self, trial: Trial | None) -> None:
        assert trial
        said = str(trial.reason).rstrip(".") if trial.ended_early_at is not None else outcome(trial)
        said = said.partition("\n")[0].removesuffix(". Its log ends:")  # the playbook has just printed it
        self._say(f"{self._heading}: {said}; {self._standing()}{self._time_left(0)}")

    def _standing(self) -> str:
        last = self._seen[-1]
        starts = [each.figure for each in self._seen if each.figure and not each.changes]
        if not last.figure or last.ended_early:
            return ""
        if not last.sound:
            return "did not keep up; "
        if last.strain and last.strain > 1:
            return "over the bound; "
        if not (starts and last.changes):
            return ""
        return f"{fmt.number(last.figure * len(starts) / sum(starts), 2)} times your settings' figure; "

    def _time_left(self, into_trial: float) -> str:
        problem, seen = self._problem, self._seen
        spent = sum(each.seconds + each.restart_seconds for each in seen)
        if problem.trials is None:
            left = (problem.seconds or 0) - spent
        else:
            # The first wait to settle is no sign of how many restarts will follow.
            each = (spent - seen[0].restart_seconds) / len(seen) if seen else problem.trial_seconds
            left = (problem.trials - len(seen)) * each
        return f"about {duration(max(0, left - into_trial))} left"
