"""Adding what the search asks for to a run's points and schedule."""

from collections.abc import Callable
from typing import Any

from brokerlab.optimize.model import Ask, Changes
from brokerlab.results.model import Run, Stage, Step
from brokerlab.suite import mix
from brokerlab.suite.model import Point

START, FINALIST = "confirm/1", "confirm/2"


def add(
    run: Run, ask: Ask, point_for: Callable[[Changes], Point], overrides: Callable[[Point], dict[str, Any]]
) -> None:
    """Schedule one more trial, in a new stage if it has other host settings than the last."""
    assert run.search
    points = {point.id: point for point in run.suite.points}
    name = _name(run.search.steps, ask)
    repeat = sum(step.point == name for step in run.search.steps)
    points[name] = _named(points.get(name) or point_for(ask.changes), name, repeat + 1)
    if name == FINALIST:
        # The two make an ordinary sweep, in which the start shows the values that the finalist changes.
        starts = {each.key: each.values[each.start or 0] for each in run.search.space}
        varied = point_for({key: starts[key] for key in ask.changes}).varied
        points[START] = mix.changed(points.get(START) or _named(point_for({}), START, 1), varied=varied)
    run.suite.points = sorted(points.values(), key=lambda point: "" if point.exploratory else point.id)
    step = Step(
        point=name,
        repeat=repeat,
        phase=ask.phase,
        changes=dict(ask.changes),
        hopeless_below=ask.hopeless_below,
    )
    run.search.steps.append(step)
    wanted = overrides(points[name])
    if not run.stages or run.stages[-1].overrides != wanted:
        run.stages.append(Stage(overrides=wanted, trials=[]))
    run.stages[-1].trials.append((name, repeat))


def _name(steps: list[Step], ask: Ask) -> str:
    if ask.phase == "confirm":
        return FINALIST if ask.changes else START
    tried = {frozenset(step.changes.items()): step.point for step in steps if step.phase != "confirm"}
    return tried.get(frozenset(ask.changes.items()), f"search/{len(tried) + 1}")


def _named(point: Point, name: str, repeats: int) -> Point:
    sweep = name.partition("/")[0]
    exploratory = sweep == "search"
    return mix.changed(point, id=name, sweep=sweep, exploratory=exploratory, repeats=repeats, precision=None)
