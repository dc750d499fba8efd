"""A space's settings as rows of numbers: for each key, the place of its value."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from brokerlab.optimize.model import Changes, Problem

Rows = NDArray[np.int64]
Flags = NDArray[np.bool_]


class Grid:
    def __init__(self, problem: Problem) -> None:
        self.space = problem.space
        self.sizes = np.array([len(each.values) for each in self.space], dtype=np.int64)
        self.start = np.array([each.start or 0 for each in self.space], dtype=np.int64)
        self.restart = np.array([each.restart for each in self.space], dtype=bool)
        self._allows = problem.allows
        self._allowed = {self.start.tobytes(): True}

    def rows(self, every: Sequence[Changes]) -> Rows:
        rows = np.tile(self.start, (len(every), 1))
        for row, changes in zip(rows, every, strict=True):
            for column, each in enumerate(self.space):
                if each.key in changes:
                    row[column] = each.values.index(changes[each.key])
        return rows

    def changes(self, row: Rows) -> dict[str, str]:
        moved = np.flatnonzero(row != self.start).tolist()
        return {self.space[column].key: self.space[column].values[row[column]] for column in moved}

    def same_stage(self, rows: Rows, other: Rows) -> Flags:
        """Which of the rows can follow the other with no restart."""
        return np.asarray((rows == other)[..., self.restart].all(axis=-1))

    def best_allowed(self, rows: Rows, scores: NDArray[np.float64]) -> Rows | None:
        """A score of minus infinity rules a row out. `allows` is slow, so it is asked from the best down."""
        for place in np.argsort(-scores, kind="stable")[: np.isfinite(scores).sum()]:
            row: Rows = rows[place]
            if (name := row.tobytes()) not in self._allowed:
                self._allowed[name] = self._allows(self.changes(row))
            if self._allowed[name]:
                return row
        return None

    def along(self, row: Rows, column: int) -> Rows:
        """The row with each value of one key."""
        rows = np.tile(row, (self.sizes[column], 1))
        rows[:, column] = np.arange(len(rows))
        return rows

    def neighbours(self, row: Rows) -> Rows:
        """The row itself, and all that differ from it in one key."""
        return np.vstack([row, *(self.along(row, column) for column in range(len(row)))])

    def sample(self, count: int, random: np.random.Generator) -> Rows:
        """The whole grid, if it is no larger."""
        if math.prod(self.sizes.tolist()) <= count:
            return np.array(list(np.ndindex(*self.sizes)), dtype=np.int64)
        return random.integers(self.sizes, size=(count, len(self.sizes)))

    def around(self, rows: Rows, count: int, random: np.random.Generator) -> Rows:
        """Some of the rows, each with about three keys drawn anew."""
        parents = rows[random.integers(len(rows), size=count)]
        drawn = random.random(parents.shape) < min(0.5, 3 / len(self.sizes))
        return np.where(drawn, random.integers(self.sizes, size=parents.shape), parents)


def matches(rows: Rows, others: Rows) -> Rows:
    """For each row, how many of the others equal it."""
    counts: dict[bytes, int] = {}
    for other in others:
        counts[other.tobytes()] = counts.get(other.tobytes(), 0) + 1
    return np.array([counts.get(row.tobytes(), 0) for row in rows], dtype=np.int64)
