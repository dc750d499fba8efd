"""The data that charts.js draws."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Chart = dict[str, Any]


def rounded(values: ArrayLike | Sequence[float | None]) -> list[Any]:
    """To three figures, which is finer than a chart can show and keeps the page small. A gap is None."""
    exact = np.asarray(values, dtype=float)
    known = np.isfinite(exact)
    exact = np.where(known, exact, 0)
    times = 10 ** np.clip(2 - np.floor(np.log10(np.abs(exact) + 1e-12)), 0, 6)
    return list(np.where(known, (np.round(exact * times) / times).astype(object), np.array(None)).tolist())
