"""Whether the latencies of a point's repeats lie within one bound, beyond their noise."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from scipy.special import bdtr, bdtrc, stdtrit

from brokerlab import formatting as fmt
from brokerlab.analysis.latency import log_spread
from brokerlab.analysis.stats import ALPHA
from brokerlab.results import histogram
from brokerlab.results.histogram import PERCENTILES, Distribution

Status = Literal["met", "missed", "unsure"]

# One or two repeats give no useful interval, so repeats that are all far to one side of the bound decide
# too: by this factor for one repeat, its square root for two, and so on.
CLEAR = 4.0
# A rare slow trial raises a percentile and no fast one lowers it, so a few repeats tend to flatter it.
_LEAST_CLEAR_TO_MEET = 3.0
# Repeats can fall in one bucket of the histogram, which does not make them free of noise.
_LEAST_SPREAD = 0.01
# The spread of the logarithm that is assumed when advising how many repeats should follow a single one.
_USUAL_SPREAD = 0.3
_MOST_REPEATS = 30


@dataclass(frozen=True)
class Sample:
    """One percentile of a point's repeats, in ms."""

    percentile: str
    merged: float
    by_repeat: list[float]
    whole: Distribution

    @staticmethod
    def of(percentile: str, repeats: Sequence[Distribution]) -> "Sample":
        share, whole = [PERCENTILES[percentile]], histogram.merge(repeats)
        return Sample(
            percentile, whole.quantiles_ms(share)[0], [each.quantiles_ms(share)[0] for each in repeats], whole
        )

    @property
    def allowed(self) -> float:
        """The share of the records that may be slower than the bound."""
        return 1 - PERCENTILES[self.percentile]

    @property
    def spread(self) -> float | None:
        return _spread(self.by_repeat)

    @property
    def interval(self) -> tuple[float, float] | None:
        """At 95%. It is laid around the merged figure, so that no verdict can contradict that."""
        return _interval(self.merged, self.by_repeat)

    def over(self, bound_ms: float) -> int:
        """How many records were slower."""
        return int(self.whole.counts[self.whole.values / 1000 > bound_ms].sum())


def _spread(by_repeat: Sequence[float]) -> float | None:
    found = log_spread(by_repeat)
    return None if found is None else max(found, _LEAST_SPREAD)


def _interval(merged: float, by_repeat: Sequence[float]) -> tuple[float, float] | None:
    if (spread := _spread(by_repeat)) is None:
        return None
    down, up = (math.exp(min(reach(spread, len(by_repeat), way), 50)) for way in (False, True))
    return merged / down, merged * up


def reach(spread: float, repeats: int, upward: bool) -> float:
    """Student's, on a log scale. Upward it also allows for slow trials not yet seen; 4 is by simulation."""
    quantile = float(stdtrit(repeats - 1, 1 - ALPHA / 2))
    return (quantile + (4 * spread if upward else 0)) * spread / math.sqrt(repeats)


def too_many(late: int, records: int, allowed: float) -> bool:
    """Are more of the records late than the allowed share, by more than chance?"""
    return late > 0 and float(bdtrc(late - 1, records, allowed)) <= ALPHA


def few_enough(sample: Sample, bound_ms: float) -> bool:
    """Are fewer of the records late than the allowed share, by more than chance?"""
    late = sample.over(bound_ms)
    return float(bdtr(late, sample.whole.total, sample.allowed)) <= ALPHA if sample.allowed else not late


def repeats_within(merged: float, by_repeat: Sequence[float], bound: float) -> bool:
    """By the noise between repeats alone, however few their records."""
    interval, margin = _interval(merged, by_repeat), max(CLEAR ** (1 / len(by_repeat)), _LEAST_CLEAR_TO_MEET)
    return max(by_repeat) * margin <= bound or (interval is not None and interval[1] <= bound)


def repeats_beyond(merged: float, by_repeat: Sequence[float], bound: float) -> bool:
    interval, margin = _interval(merged, by_repeat), CLEAR ** (1 / len(by_repeat))
    return min(by_repeat) >= bound * margin or (interval is not None and interval[0] > bound)


def within(sample: Sample, bound_ms: float) -> bool:
    return repeats_within(sample.merged, sample.by_repeat, bound_ms) and few_enough(sample, bound_ms)


def beyond(sample: Sample, bound_ms: float) -> bool:
    if not too_many(sample.over(bound_ms), sample.whole.total, sample.allowed):
        return False
    # No further repeat could bring a maximum back under its bound.
    return not sample.allowed or repeats_beyond(sample.merged, sample.by_repeat, bound_ms)


def what_would_tell(sample: Sample, bound_ms: float) -> str:
    """For a sample that is neither within the bound nor beyond it."""
    records, repeats = sample.whole.total, len(sample.by_repeat)
    if sample.allowed and records < (needed := math.ceil(math.log(ALPHA) / math.log1p(-sample.allowed))):
        return (
            f"{fmt.count(records, 'record')} cannot show a {sample.percentile}: it takes at least "
            f"{needed:,}. Raise `duration` or `repeats`."
        )
    if not few_enough(sample, bound_ms) and not too_many(sample.over(bound_ms), records, sample.allowed):
        return (
            f"With {sample.over(bound_ms):,} of {fmt.count(records, 'record')} over the bound, "
            "it is too close to call. Raise `duration`."
        )
    if interval := sample.interval:
        low, high = map(fmt.number, (min(sample.by_repeat), max(sample.by_repeat)))
        seen = f"The {repeats} repeats ran from {low} to {high} ms"
        if interval[1] < 100 * sample.merged:
            seen += f" (95% interval {fmt.number(interval[0])} to {fmt.number(interval[1])} ms)"
    else:
        seen = f"One repeat decides only if it is {CLEAR:g} times over or under the bound"
    gap, spread = abs(math.log(max(sample.merged, 1e-3) / bound_ms)), sample.spread or _USUAL_SPREAD
    more = range(max(3, repeats + 1), _MOST_REPEATS + 1)
    enough = next((n for n in more if reach(spread, n, sample.merged < bound_ms) < gap), None)
    if enough is None:
        return f"{seen}. It would take over {max(_MOST_REPEATS, repeats)} repeats to tell: raise `duration`."
    return f"{seen}. About {enough} repeats should tell."
