"""What a run found, in plain words."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from brokerlab.analysis import durability, figures, settings, words
from brokerlab.analysis.baselines import stragglers
from brokerlab.analysis.limits import LABELS
from brokerlab.analysis.results import Analysis, Measured
from brokerlab.analysis.stats import change
from brokerlab.analysis.sweeps import Contest, Sweep, broke, choices
from brokerlab.analysis.words import number

Tone = Literal["winner", "tie", "fact", "problem"]


@dataclass(frozen=True)
class Finding:
    tone: Tone
    claim: str
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.claim} {self.detail}".strip()


def problems(analysis: Analysis) -> list[Finding]:
    """What went wrong with the run itself."""
    run, found = analysis.run, []
    counts = Counter(result.status for result in analysis.results)
    of_all = f"of {words.count(len(analysis.results), 'point')}"
    if run.status != "complete":
        what = {"failed": "failed", "interrupted": "was interrupted", "running": "has not ended"}[run.status]
        detail = words.sentence(run.reason) if run.reason else ""
        if counts["not_run"]:
            detail += f" {counts['not_run']:,} {of_all} did not run."
        found.append(Finding("problem", f"The run {what}.", detail.strip()))
    if failed := [result for result in analysis.results if result.status == "failed"]:
        detail = f"{words.name(failed[0].point)}: {words.sentence(failed[0].reason)}"
        found.append(Finding("problem", f"{len(failed):,} {of_all} failed.", detail))
    if erring := [words.name(each.point) for each in analysis.measured if each.errors]:
        detail = f"Left out of the rankings: {words.listed(erring)}."
        found.append(Finding("problem", f"{len(erring):,} {of_all} had errors.", detail))
    if slow := stragglers(run.baselines):
        hosts = list(dict.fromkeys(each.baseline.host for each in slow))
        found.append(Finding("problem", f"Uneven hardware: {words.listed(hosts)}.", str(slow[0])))
    return found


def peak(analysis: Analysis) -> Measured | None:
    """The point that moved the most bytes through Kafka: by writing, if any point wrote."""
    kafka = [each for each in analysis.measured if figures.uses_kafka(each.point)]
    return max(kafka, key=lambda each: (each.point.mode != "consume", each.mb_per_s.mean), default=None)


def limit_sentence(measured: Measured) -> str:
    limit = measured.limit
    lead = "What limited it is unknown." if limit.name == "unknown" else f"Limited by {LABELS[limit.name]}."
    return f"{lead} {limit.evidence} {ceiling_sentence(measured)}".strip()


def ceiling_sentence(measured: Measured) -> str:
    share, ceiling = measured.ceiling_share, measured.ceiling
    if share is None or ceiling is None:
        return ""
    text = (
        f"It reached {words.percent(share)} of the {number(ceiling.mb_per_s)} MB/s (after compression) "
        f"that the {ceiling.resource} baselines allow"
    )
    return text + (
        ", which the page cache makes possible for a while."
        if share > 1.05 and ceiling.resource == "disk"
        else "."
    )


def of_sweep(sweep: Sweep) -> list[Finding]:
    if not sweep.measured:
        return []
    if sweep.is_ramp:
        return [_ramp(sweep)]
    found = [_contest(contest) for contest in sweep.contests]
    return [*found, *_set_rates(sweep)] or [_span(sweep.measured)]


def _rate(measured: Measured) -> str:
    half = measured.rate.half_width
    spread = f" ±{words.percent(half / measured.rate.mean)}" if half and not measured.held else ""
    return f"{number(measured.rate.mean)} records/s{spread}"


def _chosen(measured: Measured) -> str:
    return words.settings(choices(measured.point)) or measured.point.id


def _contest(contest: Contest) -> Finding:
    ranking, best, by_rate = contest.ranking, contest.best, contest.metric == "rate"
    given = f"At {words.settings(contest.given)}: " if contest.given else ""
    values = [each.mean for each in contest.estimates]
    if not ranking.beaten:
        span = f"from {number(min(values))} to {number(max(values))}"
        span = f"Rates ran {span} records/s" if by_rate else f"p99 ran {span} ms"
        if any(each.n < 2 for each in contest.estimates):
            return Finding(
                "tie", f"{given}No winner can be named.", f"{span}; one repeat cannot show the noise."
            )
        return Finding(
            "tie", f"{given}No clear winner.", f"{span}, which the noise between repeats could explain."
        )

    nearest = min(ranking.beaten, key=lambda place: abs(values[place] - values[ranking.best]))
    rival = contest.entrants[nearest]
    figure = _rate(best) if by_rate else f"Its p99 averaged {number(values[ranking.best])} ms"
    if gain := change(contest.estimates[nearest], contest.estimates[ranking.best]):
        way = "above" if by_rate else "below"
        figure += (
            f", {words.percent(abs(gain.share))} {way} {_chosen(rival)} (95% interval {words.interval(gain)})"
        )
    detail = [f"{figure}."]
    if durability.at_stake(settings.flat(best.point), settings.flat(rival.point)):
        detail.append("These settings also differ in how safe the records are.")
    if by_rate and best.limit.name in ("offered_rate", "load_generator"):
        detail.append(f"It was limited by {LABELS[best.limit.name]}, so the brokers may take more.")
    if ranking.winner:
        claim = f"{_chosen(best)} {'is fastest' if by_rate else 'has the lowest latency'}."
    else:
        leaders = words.listed([_chosen(best), *(_chosen(contest.entrants[place]) for place in ranking.tied)])
        claim = f"{leaders} lead, and cannot be told apart."
        detail[0] = f"The best of them, {_chosen(best)}: {detail[0][0].lower()}{detail[0][1:]}"
    return Finding("winner" if ranking.winner else "tie", given + claim, " ".join(detail))


def _set_rates(sweep: Sweep) -> Iterator[Finding]:
    offered = [each for each in sweep.measured if figures.set_rate(each.point)]
    held = [each for each in offered if each.held]
    if len(offered) < 2:
        return
    if short := [each for each in offered if not each.held]:
        detail = words.listed(
            f"{words.settings(e.point.varied)} reached {number(e.rate.mean)}/s" for e in short
        )
        claim = f"{len(short)} of {len(offered)} points fell short of their set rate."
        top = (
            f" The highest rate held was {number(max(e.rate.mean for e in held))} records/s." if held else ""
        )
        yield Finding("fact", claim, f"{detail}.{top}")
    else:
        top = number(max(figures.set_rate(each.point) or 0 for each in held))
        several = len({each.point.rate for each in held}) > 1
        yield Finding(
            "fact",
            f"Every set rate was held, up to {top} records/s." if several else f"All held {top} records/s.",
            "That plateau is only the offered rate: it says nothing of capacity.",
        )


def _ramp(sweep: Sweep) -> Finding:
    carried = None
    target = figures.set_rate(sweep.results[-1].point)
    for result in sweep.results:
        if not result.measured and result.status != "failed":
            return Finding("fact", "The ramp did not finish.", f"{_carried(carried, target)} {result.reason}")
        why = result.reason if result.status == "failed" or not result.measured else broke(result.measured)
        if why:
            step = number(figures.set_rate(result.point))
            return Finding(
                "problem",
                f"The ramp broke at {step} records/s.",
                f"{words.sentence(why)} {_carried(carried, target)}",
            )
        carried = result.measured
    return Finding("winner", "The cluster carried every step of the ramp.", _carried(carried, target))


def _carried(step: Measured | None, target: float | None) -> str:
    if step is None:
        return "No step held."
    rate = figures.set_rate(step.point) or step.rate.mean
    share = f", {words.percent(rate / target)} of the planned load" if target else ""
    return f"The last step that held was {number(rate)} records/s{share}{_p99(step)}."


def _p99(measured: Measured) -> str:
    latency = measured.latency
    if not latency or latency.origin != "due" or "p99" not in latency.percentiles:
        return ""
    kind = "an end-to-end" if measured.end_to_end else "a"
    return f", with {kind} p99 of {number(latency.percentiles['p99'])} ms"


def _span(measured: list[Measured]) -> Finding:
    """For a sweep with nothing to rank: one point, or points that did different work."""
    first, last = measured[0], measured[-1]
    if len(measured) > 1:
        top = max(measured, key=lambda each: each.mb_per_s.mean)
        return Finding(
            "fact",
            f"The most data moved at {words.settings(top.point.varied) or top.point.id}: "
            f"{number(top.mb_per_s.mean)} MB/s.",
            f"From {words.settings(first.point.varied)} to {words.settings(last.point.varied)}, records/s "
            f"went from {number(first.rate.mean)} to {number(last.rate.mean)}, "
            f"and MB/s from {number(first.mb_per_s.mean)} to {number(last.mb_per_s.mean)}.",
        )
    point, rate = first.point, f"{_rate(first)} ({number(first.mb_per_s.mean)} MB/s)"
    if point.rate == "search":
        bounds = words.listed(f"{name} within {bound * 1000:g} ms" for name, bound in point.slo.items())
        claim = f"The highest rate that held{f', with {bounds},' if bounds else ''} is {rate}."
    elif point.producers == "search":
        producers = words.count(first.measurements[0].producers, "producer")
        claim = f"The total stopped rising at {rate}, with {producers}."
    elif offered := figures.set_rate(point):
        claim = (
            f"Held {rate}{_p99(first)}."
            if first.held
            else f"Reached {rate}, short of the {number(offered)} set."
        )
    else:
        claim = f"{'Read' if point.mode == 'consume' else 'Wrote'} {rate}."
    return Finding("fact", claim, "" if first.held else limit_sentence(first))
