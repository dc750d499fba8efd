"""The gate for CI: is a later run worse than the first, by more than an allowed share?"""

from collections.abc import Sequence
from dataclasses import dataclass

from brokerlab.analysis import stats, words
from brokerlab.analysis.compare import figure_of, metric_for
from brokerlab.analysis.matching import Index
from brokerlab.analysis.results import Analysis
from brokerlab.errors import InputError


@dataclass(frozen=True)
class Verdict:
    allowed: float
    checked: int
    regressions: list[str]
    doubts: list[str]  # worse by more than is allowed, but not by more than the noise

    def __str__(self) -> str:
        points, allowed = words.count(self.checked, "point"), words.percent(self.allowed)
        if self.regressions:
            return f"Regression in {len(self.regressions):,} of {points}, with {allowed} allowed."
        return f"No regression beyond {allowed} was shown in {points}."


def check(analyses: Sequence[Analysis], allowed: float) -> Verdict:
    """Each later run against the first, never pooled: a regression need not show in the set-up."""
    first, *later = analyses
    brokers = Index(first).brokers
    regressions: list[str] = []
    doubts, pairs = [], []
    for analysis in later:
        index, accounted = Index(analysis), len(regressions)
        judged = 0
        for before in first.measured:
            name = f"{analysis.run.id}, {words.name(before.point)}"
            result = index.alike(before.point, brokers)
            if not result:
                continue
            if result.status != "ok" or not result.measured:
                regressions.append(f"{name}: {result.status.replace('_', ' ')}. {result.reason}")
            else:
                pairs.append((name, before, result.measured))
                judged += min(before.rate.n, result.measured.rate.n) > 1
        if not judged and len(regressions) == accounted:
            raise InputError(
                f"--fail-below cannot judge {analysis.run.id}: it shares no point with {first.run.id} that "
                "both measured at least twice. Run the same suite on both, with `repeats: 3` or more."
            )
    checked = len(pairs) + len(regressions)
    for name, before, after in pairs:
        metric = metric_for([before, after])
        # Only one side of each interval is at issue, so each takes half as much of the risk.
        change = stats.change(figure_of(before, metric), figure_of(after, metric), len(pairs) / 2)
        if change is None:
            continue
        worse, surely = (change.share, change.low) if metric == "p99" else (-change.share, change.high)
        said = f"{name}: {'p99' if metric == 'p99' else 'throughput'} {words.percent(change.share, True)}"
        if surely is not None and (surely if metric == "p99" else -surely) > allowed:
            regressions.append(f"{said}, and at best {words.percent(surely, True)}.")
        elif worse > allowed:
            doubts.append(f"{said}, but the noise is too great to be sure. More repeats would tell.")
    return Verdict(allowed, checked, regressions, doubts)
