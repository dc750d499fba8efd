"""A forest in the place of the search's Gaussian process, to see which of the two serves better."""

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from brokerlab.analysis.variances import Floats
from brokerlab.optimize.grid import Flags, Rows
from brokerlab.optimize.kernel import Shape


class Forest:
    """As `optimize.regression.Regression`. The trees' disagreement stands for the standard error."""

    def __init__(self, shape: Shape, trials: Rows, values: Floats, extra: Floats, stalls: bool) -> None:
        self._shape = shape
        columns = self._columns(trials[:, :-2])
        forest = ExtraTreesRegressor(30, min_samples_leaf=2, bootstrap=True, random_state=0)
        self._trees, self.drift = forest.fit(columns, values).estimators_, 0.0
        owners = [key for key, (size, ordered) in enumerate(shape) for _ in range(1 if ordered else size)]
        self._shares = np.bincount(owners, forest.feature_importances_)
        self.noise = max(float(np.std(values - forest.predict(columns))), 0.03)

    def strict(self) -> "Forest":
        return self

    def keys(self) -> Flags:
        return self._shares > 1 / len(self._shares)

    def predict(self, rows: Rows, beside: Rows | None = None) -> tuple[Floats, Floats]:
        columns = self._columns(
            np.vstack([rows, np.zeros(len(self._shape), int) if beside is None else beside])
        )
        each = np.array([tree.predict(columns, check_input=False) for tree in self._trees])
        apart = each[:, :-1] - (0 if beside is None else each[:, -1:])
        return each[:, :-1].mean(axis=0), np.maximum(apart.std(axis=0), 0.01)

    def _columns(self, rows: Rows) -> Floats:
        keys = zip(rows.T, self._shape, strict=True)
        columns = [places if ordered else np.eye(size)[places] for places, (size, ordered) in keys]
        return np.ascontiguousarray(np.column_stack(columns), dtype=np.float32)
