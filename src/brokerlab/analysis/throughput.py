"""What one set of settings, measured at one or more rates, shows of the most that a cluster can carry."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Literal

from brokerlab import formatting as fmt
from brokerlab.analysis import cpu_line, figures, settings, verdicts
from brokerlab.analysis.limits import LABELS
from brokerlab.analysis.ranges import Range, around
from brokerlab.analysis.results import Analysis, Measured, Repeat
from brokerlab.analysis.storage import Log
from brokerlab.analysis.verdicts import Verdict
from brokerlab.formatting import number, percent
from brokerlab.suite import twins

Basis = Literal["measured", "extrapolated"]

# A baseline is one reading by another tool. This share either way is allowed for that.
BASELINE_ERROR = 0.05
# Points that differ only in these put the same work on the cluster.
SAME_WORK = ("rate", "slo", "warmup", "duration", "records")


@dataclass(frozen=True)
class Bound:
    resource: str
    mb_per_s: float  # from the producers, before compression; the low end
    basis: Basis
    how: str
    mb_per_s_high: float | None = None  # None if only a floor is known

    @property
    def range(self) -> Range:
        return Range(self.mb_per_s, self.mb_per_s_high)


@dataclass(frozen=True)
class Step:
    """One rate."""

    measured: Measured
    verdict: Verdict | None
    reached: Range  # MB/s

    @property
    def mb_per_s(self) -> float:
        return self.measured.mb_per_s.mean

    @property
    def usable(self) -> bool:
        return self.verdict is None or self.verdict.status == "met"

    @property
    def settled(self) -> bool:
        return not any(each.unsettled for each in self.measured.measurements)

    @property
    def floor(self) -> float:
        """What it shows can be carried: written, and read too."""
        lagging = [each for each in self.measured.measurements if figures.lag_grew(each) and each.consumed]
        point = self.measured.point
        if point.backlog or not lagging:
            return self.reached.low
        read = min(figures.mb_per_s(each.consumed) for each in lagging) / point.consumer_groups
        return self.reached.low * min(1, read / self.mb_per_s)

    @property
    def blames_cluster(self) -> bool:
        """A cold JVM or a full generator makes a cluster look smaller than it is."""
        return self.settled and self.measured.limit.name != "load_generator"

    @property
    def saturated(self) -> bool:
        point, measurements = self.measured.point, self.measured.measurements
        if not self.blames_cluster or any(figures.held_rate(point, each) for each in measurements):
            return False
        # With no sign of a limit, more clients might have gone faster, unless that was tried.
        tried = all(_stopped_rising(each) for each in self.measured.repeats) and point.producers == "search"
        return self.measured.limit.name != "unknown" or tried


def _stopped_rising(repeat: Repeat) -> bool:
    probes = [step for step in repeat.search if not step.confirming]
    return bool(probes) and not probes[-1].held


def steps(analysis: Analysis, chosen: Measured, rivals: int = 1) -> list[Step]:
    """The chosen point and the same work at other rates, slowest first, judged by the chosen point's `slo`.

    `rivals` is the number of points of which it was chosen for being the fastest.
    """
    ours, originals = settings.flat(chosen.point), twins.originals(each.point for each in analysis.measured)
    alike = {
        originals[each.point.id]: each
        for each in [*reversed(analysis.measured), chosen]
        if each.rate.mean > 0
        and all(
            settings.section(key) in SAME_WORK for key in settings.differing(ours, settings.flat(each.point))
        )
    }
    rivals = max(rivals, sum(not each.held for each in alike.values()))
    found = []
    for each in sorted(alike.values(), key=lambda each: each.mb_per_s.mean):
        verdict = verdicts.judge(replace(each, point=each.point.model_copy(update={"slo": chosen.point.slo})))
        reached = Range(each.mb_per_s.mean, None) if each.held else around(each.mb_per_s, rivals)
        found.append(Step(each, verdict, reached))
    return found


def bounds(analysis: Analysis, rates: Sequence[Step], log: Log, groups: int | None) -> list[Bound]:
    """Each thing that limits the cluster, the lowest first. Its capacity is the least of them."""
    floor = max((each.floor for each in rates if each.usable), default=0.0)
    seen = [*_within_slo(rates, floor), *_saturation(rates, floor)]
    worked_out = list(_baselines(analysis, rates, log, groups, floor))
    if all(each.resource != "broker_cpu" for each in seen):
        worked_out += _cpu(analysis, rates, floor)
    if not seen and not worked_out:
        how = f"A floor: it was limited by {LABELS[rates[-1].measured.limit.name]}, and nothing shows how "
        seen = [Bound("unknown", floor, "measured", f"{how}much more there is.")]
    return sorted([*seen, *worked_out], key=lambda bound: (bound.mb_per_s, bound.range.top))


def unmeasured(analysis: Analysis, found: Sequence[Bound]) -> list[str]:
    """The resources that may run out at any rate above those measured."""
    if any(each.basis == "measured" for each in found):
        return []
    needed = {"broker_cpu": "broker CPU", "disk": "the disks", "network": "the network"}
    if analysis.ceilings.one_disk:
        del needed["network"]
    return [label for name, label in needed.items() if all(each.resource != name for each in found)]


def _bound(resource: str, found: Range, basis: Basis, how: str) -> Bound:
    return Bound(resource, found.low, basis, how, found.high)


def _within_slo(rates: Sequence[Step], floor: float) -> Iterator[Bound]:
    """Latency cannot be extrapolated: it is known to be within its bound only where it was seen to be."""
    if rates[0].verdict is None:
        return
    met = [each for each in rates if each.usable]
    highest = met[-1].mb_per_s if met else 0
    caps = [cap for each in rates if each.blames_cluster and (cap := _breaks_at(each)) and cap > highest]
    how = f"Met at {number(highest)} MB/s" if met else "Not met at any rate measured"
    if not caps:
        how += ", and nothing shows where it breaks." if met else "."
    elif met and met[-1].measured.point.rate == "search":
        how += " by a search, which saw a higher rate break."
    else:
        how += f", and missed at {number(min(caps))}."
    yield Bound("slo", floor, "measured", how, min(caps, default=None))


def _breaks_at(step: Step) -> float | None:
    """MB/s that the step shows to be too much for the `slo`."""
    measured = step.measured
    if measured.point.rate == "search":
        gaps = [_gap(each) for each in measured.repeats]
        return step.reached.top * fmean(filter(None, gaps)) if all(gaps) else None
    offered = figures.set_rate(measured.point)
    if offered and step.verdict and step.verdict.status == "missed":
        return step.mb_per_s * offered / measured.rate.mean
    return None


def _gap(repeat: Repeat) -> float | None:
    """The lowest rate that broke above a search's answer, over the answer. Its first step is a guess."""
    answers = [step.value for step in repeat.search if step.held and step.confirming]
    if not answers:
        return None
    broke = [step.value for step in repeat.search[1:] if not step.held and step.value > answers[-1]]
    return min(broke) / answers[-1] if broke else None


def _saturation(rates: Sequence[Step], floor: float) -> Iterator[Bound]:
    """From a trial that was offered more than it could carry."""
    # A search within a bound stops for the latency, with resources to spare.
    pushed = [
        each
        for each in rates
        if not each.measured.held
        and each.measured.limit.name != "load_generator"
        and not (each.measured.point.rate == "search" and each.verdict)
    ]
    lagging = [each for each in rates if each.floor < each.reached.low]
    if not pushed:
        if lagging and lagging[-1].reached.low > floor:
            how = f"A floor: the consumers fell behind at {number(lagging[-1].mb_per_s)} MB/s."
            yield Bound("consumers", floor, "measured", how)
        return
    step = pushed[-1]
    limit, high = step.measured.limit, step.reached.high if step.saturated else None
    if step.measured.point.rate == "search":
        high = _breaks_at(step) if step.blames_cluster and limit.name != "unknown" else None
    how = limit.evidence if high else f"A floor. {limit.evidence}"
    yield _bound(limit.name, Range(step.floor, high).at_least(floor), "measured", how)


def _baselines(
    analysis: Analysis, rates: Sequence[Step], log: Log, groups: int | None, floor: float
) -> Iterator[Bound]:
    measured = rates[-1].measured
    point = measured.point
    if groups is not None:
        point = point.model_copy(
            update={"mode": "end_to_end", "consumers": min(groups, 1), "consumer_groups": groups}
        )
    ceiling = analysis.ceilings.of(point)

    def allows(mb_per_s: float, least: float, most: float) -> Range:
        high = mb_per_s * (1 + BASELINE_ERROR) * log.size / least if least else None
        return Range(mb_per_s * (1 - BASELINE_ERROR) * log.size / most, high)

    if ceiling and ceiling.disk:
        # A rate that was sustained past the page cache disproves a lower baseline.
        sustained = [e.floor for e in rates if all(c.label != "page cache" for c in e.measured.cautions)]
        found = allows(ceiling.disk, log.kept.low, log.kept.high).at_least(max(sustained, default=0))
        yield _bound("disk", found, "extrapolated", "From the disk baselines, over the replicas.")
    if ceiling and ceiling.network:
        found = allows(ceiling.network, min(log.sent.low, log.kept.low), max(log.sent.high, log.kept.high))
        readers = figures.groups_reading(point)
        if readers <= figures.groups_reading(measured.point):
            found = found.at_least(floor)
        how = f"From the network baselines, with {fmt.count(readers, 'consumer group')}."
        yield _bound("network", found, "extrapolated", how)


def _cpu_share(analysis: Analysis, repeat: Repeat) -> float:
    """Of what the busiest broker may use; or the brokers and the load together, if they share a machine."""
    brokers = [each for each in repeat.usage.brokers.values() if each.get("cpu_cores")]
    shares = [each.get("broker_cpu_cores", 0) / each["cpu_cores"] for each in brokers]
    used = sum(each.get("broker_cpu_cores", 0) for each in brokers)
    if used and (cores := analysis.ceilings.single_machine_cores):
        shares.append((used + (figures.generator_cores(repeat.measurement) or 0)) / cores)
    return max(shares, default=0)


def _cpu(analysis: Analysis, rates: Sequence[Step], floor: float) -> Iterator[Bound]:
    # A compiler at work adds CPU that the load does not need. That is safe for a floor, but bends a line.
    loads = [
        cpu_line.Load(each.mb_per_s, shares)
        for each in [each for each in rates if each.settled] or rates[-1:]
        if (shares := [share for repeat in each.measured.repeats if (share := _cpu_share(analysis, repeat))])
    ]
    if not loads:
        return
    found, line = cpu_line.full_at(loads)
    how = f"CPU was {percent(fmean(loads[-1].shares))} used at {number(loads[-1].mb_per_s)} MB/s"
    if line:
        how += f"; a fit over {len(loads)} rates puts {percent(max(line.fixed, 0))} down to a fixed cost."
        if found.high is None:
            how += f" It is followed to {cpu_line.LINE_REACH} times that rate at most."
    else:
        why = "no slope beats the noise" if len(loads) > 1 else "one rate cannot show the fixed cost"
        how += f". A floor: {why}, so all of it is scaled, by {cpu_line.SCALING_REACH} times at most."
    yield _bound("broker_cpu", found.at_least(floor), "extrapolated", how)
