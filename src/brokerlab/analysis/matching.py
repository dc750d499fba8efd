"""Finding the point of one run that is like a point of another."""

from collections.abc import Hashable
from fractions import Fraction

from brokerlab.analysis import settings
from brokerlab.analysis.results import Analysis, Result
from brokerlab.suite.model import Point


class Index:
    """A run's points, by what they asked of the cluster."""

    def __init__(self, analysis: Analysis) -> None:
        self.brokers = analysis.run.cluster.brokers if analysis.run.cluster else 1
        self._by_name: dict[Hashable, list[Result]] = {}
        self._by_settings: dict[Hashable, Result] = {}
        for result in analysis.results:
            self._by_name.setdefault(_name(result.point), []).append(result)
            self._by_settings.setdefault(frozenset(settings.flat(result.point).items()), result)

    def namesake(self, point: Point) -> Result | None:
        """The point in the same sweep with the same varied values, whatever its other settings."""
        found = self._by_name.get(_name(point), [])
        return next((each for each in found if each.point.id == point.id), found[0] if found else None)

    def alike(self, point: Point, brokers: int) -> Result | None:
        """`brokers` is the size of the cluster on which `point` ran."""
        namesake = self.namesake(point)
        if namesake and not self.unlike(point, brokers, namesake.point):
            return namesake
        return self._by_settings.get(frozenset(settings.flat(point).items()))

    def unlike(self, point: Point, brokers: int, ours: Point) -> list[str]:
        """The keys that make two points different work.

        The cluster's own settings are part of the set-up under comparison, not of the work. So is its
        size, and the same partitions for each broker are the same work.
        """
        keys = settings.differing(settings.flat(point), settings.flat(ours))
        if Fraction(point.partitions, brokers or 1) == Fraction(ours.partitions, self.brokers or 1):
            keys = [key for key in keys if key != "partitions"]
        return [key for key in keys if not settings.is_cluster_side(key)]


def _name(point: Point) -> Hashable:
    return point.sweep, frozenset(point.varied.items())
