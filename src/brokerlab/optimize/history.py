"""A run's record, as the search sees it."""

from collections.abc import Iterable

from brokerlab.analysis import loads, sweeps
from brokerlab.analysis.figures import set_rate
from brokerlab.analysis.holding import holds
from brokerlab.analysis.results import Measured, analyse
from brokerlab.optimize.engine import conclude
from brokerlab.optimize.model import Outcome, Problem, Seen
from brokerlab.results.model import Run, Step, Trial
from brokerlab.suite import mix
from brokerlab.suite.model import Goal, Point
from brokerlab.suite.optimize_rules import is_paced

_NARROWING = 1.5  # a confirming trial narrows its rate further, in about three runs for every two


def problem(run: Run) -> Problem:
    asked, search = run.suite.optimize, run.search
    assert asked
    assert search
    return Problem(
        space=search.space,
        higher_is_better=asked.goal == "throughput",
        trials=asked.trials,
        seconds=asked.seconds,
        trial_seconds=search.trial_seconds,
        restart_seconds=search.restart_seconds,
        seed=run.seed,
        confirming_times=_NARROWING if is_paced(run.suite) else 1.0,
    )


def seen(run: Run, trials: Iterable[Trial]) -> list[Seen]:
    """One for each step that has a trial, in order."""
    steps = {(step.point, step.repeat): step for step in (run.search.steps if run.search else [])}
    found = {
        key: observe(run, steps[key], trial)
        for trial in trials
        if (key := (trial.point, trial.repeat)) in steps
    }
    return [found[key] for key in steps if key in found]


def outcome(run: Run, trials: Iterable[Trial]) -> Outcome:
    return conclude(problem(run), seen(run, trials)) if run.search else Outcome("unfinished")


def observe(run: Run, step: Step, trial: Trial) -> Seen:
    assert run.suite.optimize
    goal = run.suite.optimize.goal
    point = next(each for each in run.suite.points if each.id == step.point)
    alone = run.model_copy(update={"suite": run.suite.model_copy(update={"points": [point]})})
    figure, strain, sound = None, None, False
    if measured := analyse(alone, [trial]).results[0].measured:
        figure, strains = _figure(goal, measured), _strains(measured)
        sound = _kept_up(measured) and None not in strains
        strain = None if loads.seeks_rate(point) else max(filter(None, strains), default=None)
    elif trial.ended_early_at is not None and goal == "throughput":
        figure, sound = as_figure(point, trial.ended_early_at), True
    if not figure or figure < 0:
        figure, sound = None, False
    seconds = (trial.ended - trial.started).total_seconds()
    early = trial.ended_early_at is not None
    return Seen(step.changes, step.phase, figure, strain, sound, seconds, step.restart_seconds, early)


def as_figure(point: Point, records_per_s: float) -> float:
    """The figure of the goal `throughput`, from the records a second of the whole load."""
    if point.load_factor == "search":
        return records_per_s / _written(mix.at_factor(point, 1.0))
    return records_per_s - _written(point)


def as_rate(point: Point, figure: float) -> float:
    """The reverse of `as_figure`."""
    if point.load_factor == "search":
        return figure * _written(mix.at_factor(point, 1.0))
    return figure + _written(point)


def _written(point: Point) -> float:
    return sum(set_rate(each) or 0 for each in mix.parts(point))


def _figure(goal: Goal, measured: Measured) -> float | None:
    if goal == "cpu":
        return measured.usage.broker_cores
    if goal == "latency":
        bounded = [each for each in measured.parts if each.workload and each.point.slo]
        if bounded:
            return max(filter(None, _strains(measured)), default=None)
        return max((each.p99.mean for each in measured.parts if each.p99), default=None)
    free = [measured] if measured.load_factor else [e for e in measured.parts if not set_rate(e.point)]
    return sum(found.mean for each in free if (found := sweeps.lasting(each, sweeps.speed([each]))))


def _strains(measured: Measured) -> list[float | None]:
    """Each latency over its bound. None for one that was not measured."""
    return [
        None if (ms := known.get(percentile)) is None else max(ms, 1e-3) / (bound * 1000)
        for each in measured.parts
        for known in [each.latency.percentiles if each.latency else {}]
        for percentile, bound in each.point.slo.items()
    ]


def _kept_up(measured: Measured) -> bool:
    [measurement] = measured.measurements
    unbounded = mix.changed(loads.as_run(measured.point, measurement), slo={})
    # A rate that is sought is scaled to the sustained limits. One that is set cannot be.
    lasts = measured.sustained_share >= 1 or not loads.has_set_rate(measured.point)
    return lasts and holds(unbounded, measurement)[0]
