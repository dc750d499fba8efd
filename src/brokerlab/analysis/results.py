"""A run's trials, gathered into a result for each point."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Literal

from brokerlab.analysis import cautions, figures, latency, limits, stats, words
from brokerlab.analysis.cautions import Caution
from brokerlab.analysis.ceiling import Ceiling, Ceilings
from brokerlab.analysis.latency import Latencies
from brokerlab.analysis.limits import Limit
from brokerlab.analysis.record_bytes import metered
from brokerlab.analysis.stats import Estimate
from brokerlab.analysis.usage import Series, Usage
from brokerlab.errors import InputError
from brokerlab.results.folder import RunFolder
from brokerlab.results.model import Measurement, Run, SearchStep, Trial
from brokerlab.suite.model import Point

Status = Literal["ok", "failed", "skipped", "not_run"]


@dataclass(frozen=True)
class Repeat:
    """A trial that succeeded, without its metrics."""

    number: int
    measurement: Measurement
    limit: Limit
    search: list[SearchStep]
    usage: Usage = field(default_factory=lambda: Usage({}))


@dataclass(frozen=True)
class Measured:
    """A point with at least one trial that succeeded."""

    point: Point
    repeats: list[Repeat]
    rate: Estimate  # records a second
    mb_per_s: Estimate  # before compression
    latency: Latencies | None  # end to end if that was measured
    ack_latency: Latencies | None  # only beside an end-to-end one
    p99: Estimate | None  # the mean of each repeat's, which is what tells a difference from noise
    usage: Usage
    limit: Limit
    ceiling: Ceiling | None
    series: Series  # the metrics of one repeat
    in_force: dict[str, str]  # the varied broker settings, as read back
    end_to_end: bool  # whether `latency` is
    cautions: list[Caution]

    @property
    def measurements(self) -> list[Measurement]:
        return [repeat.measurement for repeat in self.repeats]

    @property
    def rates(self) -> list[float]:
        return [figures.records_per_s(figures.main_flow(self.point, each)) for each in self.measurements]

    @property
    def errors(self) -> int:
        return sum(each.errors for each in self.measurements)

    @property
    def held(self) -> bool:
        """Was a rate set, and reached every time?"""
        if figures.set_rate(self.point) is None:
            return False
        return all(figures.held_rate(self.point, each) for each in self.measurements)

    @property
    def compression_ratio(self) -> float | None:
        ratios = [ratio for each in self.measurements if (ratio := figures.stored_ratio(self.point, each))]
        return fmean(ratios) if ratios else None

    @property
    def log_ratio(self) -> float | None:
        """Bytes of values over bytes in the log, with keys and framing if the brokers counted them."""
        each = None if self.point.mode == "consume" else metered(self.usage, self.rate.mean)
        return self.mb_per_s.mean * 1e6 / self.rate.mean / each if each else self.compression_ratio

    @property
    def ceiling_share(self) -> float | None:
        if not self.ceiling or not (ratio := self.log_ratio):
            return None
        return self.mb_per_s.mean / ratio / self.ceiling.mb_per_s


@dataclass(frozen=True)
class Result:
    """What became of a point. One with a failed trial is `failed`, and keeps its other trials' figures."""

    point: Point
    status: Status
    reason: str
    failed_trials: int
    measured: Measured | None


@dataclass(frozen=True)
class Analysis:
    run: Run
    results: list[Result]
    ceilings: Ceilings

    @property
    def measured(self) -> list[Measured]:
        return [result.measured for result in self.results if result.measured]


@dataclass
class _Pile:
    repeats: dict[int, Repeat] = field(default_factory=dict)
    failures: dict[int, str] = field(default_factory=dict)
    usages: dict[int, Usage] = field(default_factory=dict)
    in_force: dict[str, str] = field(default_factory=dict)
    skipped: str | None = None
    series: Series | None = None


def read(folder: RunFolder) -> Analysis:
    return analyse(folder.read(), folder.trials())


def analyse(run: Run, trials: Iterable[Trial]) -> Analysis:
    """One pass over the trials. Only one repeat's metrics are kept whole: they are most of a run's bulk."""
    points = {point.id: point for point in run.suite.points}
    ceilings = Ceilings(run.cluster, run.baselines)
    piles: dict[str, _Pile] = defaultdict(_Pile)
    for trial in trials:
        if trial.point not in points:
            raise InputError(
                f"run {run.id}: trials.jsonl has a trial of {trial.point!r}, and run.json has no such point. "
                "The two files must come from one run."
            )
        pile = piles[trial.point]
        if trial.status == "skipped":
            pile.skipped = trial.reason or "skipped"
        elif trial.status == "failed" or not trial.measurement:
            pile.failures[trial.repeat] = trial.reason or "failed"
        else:
            series = Series.of(trial)
            usage = Usage.of(series)
            limit = limits.limited_by(points[trial.point], trial.measurement, usage, ceilings)
            pile.repeats[trial.repeat] = Repeat(trial.repeat, trial.measurement, limit, trial.search, usage)
            pile.usages[trial.repeat] = usage
            pile.failures.pop(trial.repeat, None)
            if not pile.series:
                pile.series = series.coarse()
                pile.in_force = _in_force(trial)
    return Analysis(
        run, [_result(point, piles[point.id], run, ceilings) for point in points.values()], ceilings
    )


def _in_force(trial: Trial) -> dict[str, str]:
    values: dict[str, dict[str, None]] = defaultdict(dict)
    for settings in trial.in_force.values():
        for key, value in settings.items():
            values[key][words.plain(value)] = None
    return {key: ", ".join(found) for key, found in values.items()}


def _result(point: Point, pile: _Pile, run: Run, ceilings: Ceilings) -> Result:
    measured = _measure(point, pile, pile.series, run, ceilings) if pile.series else None
    if pile.failures:
        return Result(
            point, "failed", " ".join(dict.fromkeys(pile.failures.values())), len(pile.failures), measured
        )
    if measured:
        return Result(point, "ok", "", 0, measured)
    if reason := point.skipped or pile.skipped:
        return Result(point, "skipped", reason, 0, None)
    reason = "The run has not reached it." if run.status == "running" else "The run ended before it."
    return Result(point, "not_run", reason, 0, None)


def _measure(point: Point, pile: _Pile, series: Series, run: Run, ceilings: Ceilings) -> Measured:
    repeats = [pile.repeats[number] for number in sorted(pile.repeats)]
    measurements = [repeat.measurement for repeat in repeats]
    flows = [figures.main_flow(point, each) for each in measurements]
    early = point.precision is not None and len(repeats) < point.repeats
    rate = stats.estimate([figures.records_per_s(flow) for flow in flows], early)
    end_to_end = latency.summarise([each.end_to_end_latency for each in measurements])
    acknowledged = latency.summarise([each.produce_latency for each in measurements])
    main = end_to_end or acknowledged
    warnings = cautions.of_point(point, measurements, rate, main, run.cluster)
    if pile.failures:
        meaning = "Some trials of this point failed. The figures are from the others, and may flatter it."
        warnings.insert(0, Caution("trials failed", "rate", meaning))
    return Measured(
        point=point,
        repeats=repeats,
        rate=rate,
        mb_per_s=stats.estimate([figures.mb_per_s(flow) for flow in flows], early),
        latency=main,
        ack_latency=acknowledged if end_to_end else None,
        p99=stats.estimate(main.p99_by_repeat, early) if main and main.p99_by_repeat else None,
        usage=Usage.mean(list(pile.usages.values())),
        limit=_majority([repeat.limit for repeat in repeats]),
        ceiling=ceilings.of(point),
        series=series,
        in_force=pile.in_force,
        end_to_end=end_to_end is not None,
        cautions=warnings,
    )


def _majority(verdicts: Sequence[Limit]) -> Limit:
    votes = Counter(verdict.name for verdict in verdicts)
    name, count = votes.most_common(1)[0]
    # The offered rate was the limit only if it was held every time.
    if count == len(verdicts) or (count * 2 > len(verdicts) and name != "offered_rate"):
        return next(verdict for verdict in verdicts if verdict.name == name)
    tally = ", ".join(f"{name} {count}" for name, count in votes.most_common())
    return Limit("unknown", f"The repeats disagree: {tally}.")
