"""Finding where a figure drops at once: past some value of a key, or where one key outgrows another.

A smooth model takes a cliff for noise, or for a slope, and so keeps far from the edge, where the best
settings often are. Each possible cliff is a step that the model may add, if the trials bear it out.
"""

import itertools
from collections.abc import Sequence
from functools import cache

import numpy as np

from brokerlab.analysis.variances import Floats
from brokerlab.optimize.grid import Flags, Rows
from brokerlab.optimize.kernel import Shape

DEPTH = 0.8  # the standard deviation of a cliff's height, on a log scale
_MOST = 4
_EXPECTED = 0.5  # cliffs in one key, and as many between two, before any trial
# A step of one key may count as one or two of the other's, as where one doubles and the other quadruples.
_SLANTS = ((1, 1), (1, -1), (1, 2), (1, -2), (2, 1), (2, -1))
_TRUST = 10  # the smooth model's own scale counts as so many trials


class Cliffs:
    """All that a space could have. Each is a line through the places of one or two ordered keys."""

    def __init__(self, shape: Shape) -> None:
        ordered = [column for column, (size, in_order) in enumerate(shape) if in_order and size > 2]
        slopes = [{column: 1} for column in ordered] + [
            dict(zip(pair, slant, strict=True))
            for pair in itertools.combinations(ordered, 2)
            for slant in _SLANTS
        ]
        lines = []
        for slope in slopes:
            ends = [weight * (shape[column][0] - 1) for column, weight in slope.items()]
            edges = range(sum(min(end, 0) for end in ends), sum(max(end, 0) for end in ends))
            lines += [[*(slope.get(column, 0) for column in range(len(shape))), edge] for edge in edges]
        self._lines = np.array(lines, dtype=np.float64).reshape(-1, len(shape) + 1)
        keys = np.count_nonzero(self._lines[:, :-1], axis=1)
        self.log_prior: Floats = np.log(_EXPECTED / np.bincount(keys)[keys])

    def keys(self, which: list[int]) -> Flags:
        """Those that any of the cliffs depends on."""
        return np.asarray(self._lines[which, :-1].any(axis=0))

    def sides(self, rows: Rows, which: Sequence[int] | None = None) -> Floats:
        """For each row and cliff, half of DEPTH, with the sign of the side that the row is on."""
        lines = self._lines if which is None else self._lines[list(which)]
        return DEPTH * ((rows @ lines[:, :-1].T > lines[:, -1]) - 0.5)


@cache
def possible(shape: Shape) -> Cliffs:
    return Cliffs(shape)


class Evidence:
    """What some trials say of each cliff. `whiten` takes out what the smooth model and the noise explain."""

    def __init__(self, cliffs: Cliffs, rows: Rows, values: Floats, whiten: Floats) -> None:
        self._log_prior, self._sides, self._values = (
            cliffs.log_prior,
            whiten @ cliffs.sides(rows),
            whiten @ values,
        )
        self._sizes, self._fits = (self._sides**2).sum(axis=0), self._values @ self._sides

    def log_odds(self, beside: list[int]) -> Floats:
        """Of each cliff against none, given some others."""
        shared = self._sides[:, beside].T @ self._sides
        solved = np.linalg.inv(np.eye(len(beside)) + shared[:, beside])
        heights = solved @ self._fits[beside]
        size = 1 + self._sizes - (shared * (solved @ shared)).sum(axis=0)
        explained = (self._fits - heights @ shared) ** 2 / size
        left = self._values @ self._values - heights @ self._fits[beside] + _TRUST
        odds = -(len(self._values) + _TRUST) / 2 * np.log1p(-explained / left) - np.log(size) / 2
        odds[beside] = -np.inf
        return np.asarray(odds + self._log_prior)

    def choose(self, known: Sequence[int] = ()) -> list[int]:
        """Those that the trials bear out. Several can hide each other, so all are added before any goes."""
        chosen = list(known)
        while len(chosen) < min(_MOST, len(self._sizes)):
            chosen.append(int(self.log_odds(chosen).argmax()))
        while chosen:
            support = []
            for _ in range(len(chosen)):
                odds = self.log_odds(chosen[1:])
                chosen = [*chosen[1:], int(odds.argmax())]
                support.append(odds.max())
            if min(support) > 0:
                break
            del chosen[int(np.argmin(support))]
        return chosen

    def edges(self, chosen: list[int]) -> list[tuple[list[int], Floats]]:
        """For each cliff chosen, where else it could lie, and how likely each place is."""
        found = []
        for cliff in chosen:
            odds = self.log_odds([other for other in chosen if other != cliff])
            alike = self._sides[:, cliff] @ self._sides > 0
            places = np.flatnonzero((odds > odds[cliff] - 4) & alike | (np.arange(len(odds)) == cliff))
            chances = np.exp(odds[places] - odds[places].max())
            found.append((places.tolist(), chances / chances.sum()))
        return found
