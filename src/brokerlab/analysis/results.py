"""A run's trials, gathered into a result for each point."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Literal

from brokerlab import formatting as fmt
from brokerlab.analysis import (
    alike,
    allowances,
    cautions,
    figures,
    latency,
    limits,
    loads,
    naming,
    sustained,
)
from brokerlab.analysis.allowances import Use
from brokerlab.analysis.cautions import Caution
from brokerlab.analysis.ceiling import Ceiling, Ceilings
from brokerlab.analysis.latency import Latencies
from brokerlab.analysis.limits import Limit
from brokerlab.analysis.pooling import Fitted, Sample
from brokerlab.analysis.record_bytes import metered
from brokerlab.analysis.repeats import Pile, Repeat, add_trial, cut_at_falls, in_the_long_run
from brokerlab.analysis.stats import Estimate
from brokerlab.analysis.usage import Series, Usage
from brokerlab.errors import InputError
from brokerlab.results.folder import RunFolder
from brokerlab.results.model import Measurement, Run, Trial
from brokerlab.suite.model import Point
from brokerlab.suite.twins import families

Status = Literal["ok", "failed", "skipped", "not_run"]


@dataclass(frozen=True)
class Measured:
    """A point with at least one trial that succeeded, or one workload of such a point.

    A mix has the totals, and its latency is pooled over all records. A workload's `usage` is the whole mix's.
    """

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
    workloads: dict[str, "Measured"] = field(default_factory=dict)
    workload: str = ""  # its name, if this is one
    load_factor: Estimate | None = None  # what a search for it found
    # For `consume` in a mix or with a late start. Its `rate` is over the whole window, so once it has read
    # all its backlog that is the same however fast it read.
    reading_rate: Estimate | None = None
    uses: list[Use] = field(default_factory=list)  # of the hosts' sustained limits, by the whole load

    @property
    def sustained_share(self) -> float:
        """Of its rate, what the brokers could keep up. Below 1, it ran above a sustained limit."""
        return sustained.share(self.uses)

    @property
    def parts(self) -> list["Measured"]:
        """Its workloads; a plain point is its own one."""
        return list(self.workloads.values()) or [self]

    def part(self, workload: str) -> "Measured":
        """One workload, or with no name the whole."""
        return self.workloads[workload] if workload else self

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
        return figures.set_rate(self.point) is not None and not self.fell_short

    @property
    def fell_short(self) -> bool:
        return any(loads.fell_short(self.point, each) for each in self.measurements)

    @property
    def compression_ratio(self) -> float | None:
        if self.workloads:
            writing = [each for each in self.parts if each.point.mode != "consume"] or self.parts
            stored = [each.mb_per_s.mean / ratio for each in writing if (ratio := each.compression_ratio)]
            if len(stored) < len(writing) or not any(stored):
                return None
            return sum(each.mb_per_s.mean for each in writing) / sum(stored)
        ratios = [ratio for each in self.measurements if (ratio := figures.stored_ratio(self.point, each))]
        return fmean(ratios) if ratios else None

    @property
    def log_ratio(self) -> float | None:
        """Bytes of values over bytes in the log, with keys and framing if the brokers counted them."""
        # The brokers' meters count every workload together.
        alone = self.point.mode != "consume" and not self.workload
        each = metered(self.usage, self.rate.mean) if alone else None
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

    def only(self, results: Sequence[Result]) -> "Analysis":
        """As if the suite had no other points."""
        suite = self.run.suite.model_copy(update={"points": [each.point for each in results]})
        return Analysis(self.run.model_copy(update={"suite": suite}), list(results), self.ceilings)


def read(folder: RunFolder) -> Analysis:
    return analyse(folder.read(), folder.trials())


def analyse(run: Run, trials: Iterable[Trial]) -> Analysis:
    """One pass over the trials. Only one repeat's metrics are kept whole: they are most of a run's bulk."""
    points = {point.id: point for point in run.suite.points}
    ceilings = Ceilings(run.cluster, run.baselines)
    alike_points = families(points.values())
    original = {point.id: name for name, members in alike_points.items() for point in members}
    piles: dict[str, Pile] = defaultdict(Pile)
    for trial in trials:
        if trial.point not in points:
            raise InputError(
                f"run {run.id}: trials.jsonl has a trial of {trial.point!r}, and run.json has no such point. "
                "The two files must come from one run."
            )
        pile, key = piles[original[trial.point]], (trial.point, trial.repeat)
        if trial.status == "skipped":
            pile.skipped = trial.reason or "skipped"
        elif trial.status == "failed" or not trial.measurement:
            pile.failures[key] = trial.reason or "failed"
        else:
            series = Series.of(trial)
            if trial.measurement.workloads.keys() != points[trial.point].workloads.keys():
                raise InputError(
                    f"run {run.id}: a trial of {trial.point!r} in trials.jsonl has other workloads than "
                    "run.json gives it. The two files must come from one run."
                )
            add_trial(pile, points[trial.point], trial, series, run, ceilings)
            pile.failures.pop(key, None)
            if not pile.series:
                pile.series = series.coarse()
                pile.in_force = _in_force(trial)
    ceilings = Ceilings(run.cluster, run.baselines, cut_at_falls(list(piles.values()), ceilings))
    for pile in piles.values() if ceilings.allowances else ():
        pile.repeats = {key: in_the_long_run(each, ceilings) for key, each in pile.repeats.items()}
    ran = {name: (alike_points[name], pile) for name, pile in piles.items() if pile.repeats}
    measured = _measure_all(ran, run, ceilings)
    by_workload: dict[str, dict[str, tuple[list[Point], Pile]]] = defaultdict(dict)
    for name, (twins, pile) in ran.items():
        for workload in twins[0].workloads:
            by_workload[workload][name] = [each.workloads[workload] for each in twins], pile.of(workload)
    # A workload shares its noise with itself at the other points, and not with other workloads.
    parts = {workload: _measure_all(own, run, ceilings, workload) for workload, own in by_workload.items()}
    for name, whole in measured.items():
        whole.workloads.update({workload: parts[workload][name] for workload in whole.point.workloads})
    results = [
        _result(point, piles[original[point.id]], measured.get(original[point.id]), run)
        for point in points.values()
    ]
    return Analysis(run, results, ceilings)


def _measure_all(
    ran: Mapping[str, tuple[list[Point], Pile]], run: Run, ceilings: Ceilings, workload: str = ""
) -> dict[str, Measured]:
    """By each original's id, from its twins and their trials."""
    drafts = {name: _Draft.of(twins, pile) for name, (twins, pile) in ran.items()}
    rates = alike.fit(draft.rates() for draft in drafts.values())
    p99s = alike.fit(found for draft in drafts.values() if (found := draft.p99s()))
    measured = {
        name: _measure(draft, ran[name][1], rates[name], p99s.get(name), run, ceilings, workload)
        for name, draft in drafts.items()
    }
    factors = alike.fit(found for draft in drafts.values() if (found := draft.factors()))
    reading = alike.fit(found for draft in drafts.values() if (found := draft.reading_rates(bool(workload))))
    measured |= {name: replace(measured[name], reading_rate=it.estimate) for name, it in reading.items()}
    return measured | {name: replace(measured[name], load_factor=it.estimate) for name, it in factors.items()}


@dataclass(frozen=True)
class _Draft:
    """A point's repeats, before its noise is pooled with that of the others."""

    point: Point
    repeats: list[Repeat]
    stopped_early: bool
    end_to_end: Latencies | None
    acknowledged: Latencies | None

    @classmethod
    def of(cls, twins: Sequence[Point], pile: Pile) -> "_Draft":
        repeats = sorted(pile.repeats.values(), key=lambda repeat: repeat.number)
        if len({name for name, _ in pile.repeats}) > 1:
            repeats.sort(key=lambda repeat: repeat.started)
            repeats = [replace(repeat, number=number) for number, repeat in enumerate(repeats)]
        return cls(
            twins[0],
            repeats,
            any(each.precision is not None and len(repeats) < each.repeats for each in twins),
            latency.summarise([each.measurement.end_to_end_latency for each in repeats]),
            latency.summarise([each.measurement.produce_latency for each in repeats]),
        )

    @property
    def measurements(self) -> list[Measurement]:
        return [repeat.measurement for repeat in self.repeats]

    def rates(self) -> tuple[str, Hashable, Sample]:
        values = [figures.records_per_s(figures.main_flow(self.point, each)) for each in self.measurements]
        return self.point.id, alike.rate_kind(self.point, self.measurements), self._sample(values)

    def p99s(self) -> tuple[str, Hashable, Sample] | None:
        main = self.end_to_end or self.acknowledged
        if not main or not main.p99_by_repeat:
            return None
        kind = alike.latency_kind(self.point, self.measurements, main.origin, main is self.end_to_end)
        # Where a repeat timed nothing, the others' p99 cannot be matched to their times, and stand alone.
        whole = len(main.p99_by_repeat) == len(self.repeats)
        return self.point.id, kind if whole else self.point.id, self._sample(main.p99_by_repeat)

    def factors(self) -> tuple[str, Hashable, Sample] | None:
        values = [each.load_factor for each in self.measurements if each.load_factor]
        if self.point.load_factor != "search" or len(values) < len(self.repeats):
            return None
        return self.point.id, alike.rate_kind(self.point, self.measurements), self._sample(values)

    def reading_rates(self, in_mix: bool) -> tuple[str, Hashable, Sample] | None:
        if self.point.mode != "consume" or not (in_mix or self.point.consumer_delay):
            return None
        values = [figures.records_per_s(loads.while_reading(self.point, each)) for each in self.measurements]
        return self.point.id, alike.rate_kind(self.point, self.measurements), self._sample(values)

    def _sample(self, values: Sequence[float]) -> Sample:
        times, visits = [each.started for each in self.repeats], [each.stage for each in self.repeats]
        return Sample(values, times, visits, self.stopped_early)


def _in_force(trial: Trial) -> dict[str, str]:
    values: dict[str, dict[str, None]] = defaultdict(dict)
    for settings in trial.in_force.values():
        for key, value in settings.items():
            values[key][naming.plain(value)] = None
    return {key: ", ".join(found) for key, found in values.items()}


def _result(point: Point, pile: Pile, measured: Measured | None, run: Run) -> Result:
    if measured and measured.point is not point:
        own = {name: replace(measured.workloads[name], point=each) for name, each in point.workloads.items()}
        measured = replace(measured, point=point, workloads=own)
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


def _measure(
    draft: _Draft, pile: Pile, rate: Fitted, p99: Fitted | None, run: Run, ceilings: Ceilings, workload: str
) -> Measured:
    assert pile.series
    point, repeats, measurements = draft.point, draft.repeats, draft.measurements
    end_to_end, acknowledged = draft.end_to_end, draft.acknowledged
    main = end_to_end or acknowledged
    flows = [figures.main_flow(point, each) for each in measurements]
    records = sum(map(figures.records_per_s, flows))
    mb_per_record = sum(map(figures.mb_per_s, flows)) / records if records else 0.0
    warnings = [
        # What fits in the page cache is a matter of the whole mix.
        *cautions.of_point(point, measurements, rate.estimate, main, None if workload else run.cluster),
        *_adjusted(rate, p99),
    ]
    warnings[:0] = cautions.of_stalls([repeat.stalls for repeat in repeats])
    if pile.fall:
        warnings = [cautions.of_fall(pile.fall), *(each for each in warnings if each.label != "drifted")]
    keys = dict.fromkeys(key for each in repeats for key in each.asked)
    asked = {key: fmean(each.asked[key] for each in repeats if key in each.asked) for key in keys}
    uses, mean = allowances.uses(ceilings.allowances, asked), rate.estimate.mean
    # The amounts are those of the repeats as they ran, and the rate may have had the run's drift removed.
    by = mean * len(flows) / records if records else 1.0
    uses = [replace(each, amount=each.amount * by) for each in uses]
    warnings[:0] = cautions.of_limits(uses, mean, mean * mb_per_record)
    disk = (each for each in uses if each.allowance.resource == "disk")
    if any(limits.FULL <= each.times <= allowances.ABOVE for each in disk) and not figures.set_rate(point):
        # It was as slow as the disks would make it.
        warnings = [each for each in warnings if each.label != "page cache"]
    if pile.failures:
        meaning = "Some trials of this point failed. The figures are from the others, and may flatter it."
        warnings.insert(0, Caution("trials failed", "rate", meaning))
    return Measured(
        point=point,
        repeats=repeats,
        rate=rate.estimate,
        mb_per_s=rate.estimate.times(mb_per_record),
        latency=main,
        ack_latency=acknowledged if end_to_end else None,
        p99=p99.estimate if p99 else None,
        usage=Usage.mean([repeat.usage for repeat in repeats]),
        limit=_majority([repeat.limit for repeat in repeats]),
        ceiling=None if workload else ceilings.of(point),
        series=pile.series,
        in_force=pile.in_force,
        end_to_end=end_to_end is not None,
        cautions=warnings,
        workload=workload,
        uses=uses,
    )


def _adjusted(rate: Fitted, p99: Fitted | None) -> Iterator[Caution]:
    def caution(label: str, figure: cautions.Figure, name: str, share: float) -> Caution:
        meaning = "The figures moved in the course of the run, so this one is adjusted to the run's average."
        detail = f"The {name} is {fmt.percent(share, True)} from the plain mean of its repeats."
        return Caution(label, figure, meaning, detail)

    if rate.adjustment is not None:
        yield caution(cautions.DRIFT_REMOVED, "rate", "rate", rate.adjustment)
    if p99 and p99.adjustment is not None:
        yield caution("mean p99 adjusted", "latency", "mean p99", p99.adjustment)


def _majority(verdicts: Sequence[Limit]) -> Limit:
    votes = Counter(verdict.name for verdict in verdicts)
    name, count = votes.most_common(1)[0]
    # The offered rate was the limit only if it was held every time.
    if count == len(verdicts) or (count * 2 > len(verdicts) and name != "offered_rate"):
        return next(verdict for verdict in verdicts if verdict.name == name)
    tally = ", ".join(f"{name} {count}" for name, count in votes.most_common())
    return Limit("unknown", f"The repeats disagree: {tally}.")
