"""What is known of a figure that a plan rests on."""

import math
from dataclasses import dataclass

from scipy.special import ndtri

from brokerlab.analysis.stats import ALPHA, Estimate

# One repeat shows no noise. This factor either way is the 95% range of a trial with 17% of it.
ONE_REPEAT = 1.4


@dataclass(frozen=True)
class Range:
    low: float
    high: float | None  # None if nothing shows how high it may be

    @property
    def top(self) -> float:
        return math.inf if self.high is None else self.high

    def times(self, factor: float) -> "Range":
        return Range(self.low * factor, None if self.high is None else self.high * factor)

    def at_least(self, floor: float) -> "Range":
        """Given that `floor` was reached. If that is above the whole range, its top was wrong too."""
        return Range(max(self.low, floor), self.high if self.top >= floor else None)


def around(found: Estimate, picked_from: int = 1) -> Range:
    """The 95% interval, on a log scale so that it stays above zero.

    The highest of several figures is likely to have been lucky, so its low end is put lower.
    """
    if found.mean <= 0:
        return Range(0.0, None)
    reach = math.log(ONE_REPEAT) if found.half_width is None else found.half_width / found.mean
    reach = min(reach, 10)
    luck = float(ndtri(ALPHA / 2 / picked_from) / ndtri(ALPHA / 2))
    return Range(found.mean / math.exp(reach * luck), found.mean * math.exp(reach))
