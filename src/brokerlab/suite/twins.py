"""Points with identical settings. They run once, and are shown in each of their sweeps."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator

from brokerlab.suite.model import Point

# These name a point or say how often to measure it. They change nothing in a trial.
_NOT_SETTINGS = frozenset({"id", "sweep", "varied", "repeats", "precision"})


def originals(points: Iterable[Point]) -> dict[str, str]:
    """Each point's id to the id of the first point with the same settings, which may be its own."""
    first: dict[Hashable, str] = {}
    return {point.id: first.setdefault(key, point.id) for key, point in _keyed(points)}


def families(points: Iterable[Point]) -> dict[str, list[Point]]:
    """Each original's id to itself and its twins, in the suite's order."""
    found: dict[Hashable, list[Point]] = {}
    for key, point in _keyed(points):
        found.setdefault(key, []).append(point)
    return {members[0].id: members for members in found.values()}


def to_run(points: Iterable[Point]) -> list[Point]:
    """The originals that are not skipped, each with the most repeats that it or a twin asks for."""
    return [
        members[0].model_copy(update={"repeats": max(each.repeats for each in members)})
        if len(members) > 1
        else members[0]
        for members in families(points).values()
        if not members[0].skipped
    ]


def _keyed(points: Iterable[Point]) -> Iterator[tuple[Hashable, Point]]:
    """Twins share a key. A value that a sweep lists twice is a control, so each listing has its own."""
    listed: Counter[Hashable] = Counter()
    for point in points:
        identity = _identity(point)
        place = identity, point.sweep, frozenset(point.varied.items())
        yield (identity, listed[place]), point
        listed[place] += bool(point.varied)


def _identity(point: Point) -> Hashable:
    # A ramp's step runs straight after the step before it, and not at all if that one broke.
    if point.ramp or point.skipped or point.exploratory:
        return point.id
    return settings_of(point)


def settings_of(point: Point) -> Hashable:
    """Equal for points that would run alike."""
    return _settings(point), frozenset((name, _settings(each)) for name, each in point.workloads.items())


def _settings(point: Point) -> Hashable:
    return tuple(
        tuple(sorted(value.items())) if isinstance(value, dict) else value
        for key, value in vars(point).items()
        if key not in _NOT_SETTINGS and key != "workloads"
    )
