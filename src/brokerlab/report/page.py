"""report.html."""

from collections.abc import Sequence
from typing import Any

from brokerlab import formatting as fmt
from brokerlab.analysis import cautions, findings, loads, naming, scorecard, setups
from brokerlab.analysis.findings import Finding
from brokerlab.analysis.results import Analysis, Measured
from brokerlab.analysis.scorecard import Scorecard
from brokerlab.analysis.sweeps import Sweep, broke
from brokerlab.pages import html
from brokerlab.report import details, likeness_tables, logging_table, rows, setup
from brokerlab.report.rows import Section
from brokerlab.results.model import Run
from brokerlab.suite import twins

_MOST_FINDINGS = 16
_MOST_VERDICTS = 12


def render(analysis: Analysis, sweeps: Sequence[Sweep], card: Scorecard | None = None) -> str:
    run, card = analysis.run, card or scorecard.of(analysis)
    steps = details.steps_allowed(analysis.measured)
    sections = [
        rows.section(number, sweep, steps, run.cluster) for number, sweep in enumerate(sweeps, start=1)
    ]
    leading = _leading(sections)
    peak = findings.peak(analysis)
    return html.fill(
        "report.html",
        **about(run),
        likeness=likeness_tables.build(analysis),
        card=card,
        verdicts=card.worst_first[:_MOST_VERDICTS],
        anchors={section.sweep.name: section.anchor for section in sections},
        tiles=_tiles(analysis, card.gaps.total),
        problems=card.problems,
        peak=peak,
        peak_name=peak and naming.name(peak.point),
        peak_limit=peak and findings.limit_sentence(peak),
        leading=leading,
        more=sum(len(section.findings) for section in sections) - len(leading),
        cautions=cautions.of_run(run),
        logging=logging_table.build(analysis.results),
        sections=sections,
        between_versions=setups.between_versions(run),
        missing=[(naming.name(result.point), result) for result in analysis.results if result.status != "ok"],
    )


def about(run: Run) -> dict[str, Any]:
    """What the page says of the set-up, whatever was run on it."""
    return {
        "run": run,
        "headline": setup.headline(run),
        "baselines": setup.baseline_tests(run),
        "facts": setup.facts(run),
        "shared_machines": setup.shared_machines(run),
        "settings": setup.settings(run),
    }


def _leading(sections: Sequence[Section]) -> list[tuple[Section, Finding]]:
    """The findings for the top of the page, in the suite's order. Of too many, each sweep's first."""
    every = [
        (place, order, section, finding)
        for order, section in enumerate(sections)
        for place, finding in enumerate(section.findings)
    ]
    kept = sorted(every, key=lambda each: (each[3].tone != "problem", each[0], each[3].tone != "winner"))
    return [each[2:] for each in sorted(kept[:_MOST_FINDINGS], key=lambda each: (each[1], each[0]))]


def _tiles(analysis: Analysis, missing: int) -> list[tuple[str, str, str, str]]:
    """A title, a figure, its unit and a line beneath."""
    measured = analysis.measured
    if not measured:
        return []
    tiles = []
    if peak := findings.peak(analysis):
        rate = f"{fmt.number(peak.rate.mean)} records/s of {fmt.size(peak.point.record_size)}"
        if peak.workloads:
            rate = f"{fmt.number(peak.rate.mean)} records/s in {fmt.count(len(peak.workloads), 'workload')}"
        if peak.point.driver == "wire":
            rate += "; the broker alone, with no real client"
        if peak.sustained_share < 1:
            rate += f"; could keep {fmt.number(peak.mb_per_s.mean * peak.sustained_share)} MB/s"
        title = "Highest rate offered" if peak.held else "Peak throughput"
        tiles.append((title, fmt.number(peak.mb_per_s.mean), "MB/s", rate + _doubts(peak, "rate")))
    if paced := [
        (each, each.latency.percentiles.get("p99"))
        for whole in measured
        for each in whole.parts
        if each.latency and _paced(each) and not (whole.point.ramp and broke(whole))
    ]:
        # Of a mix, it is a workload with a bound that the reader asked about.
        paced = [each for each in paced if each[0].point.slo or not each[0].workload] or paced
        # The heaviest load that was carried, and among equal loads the lowest latency.
        top, p99 = max(paced, key=lambda p: (p[0].end_to_end, float(f"{p[0].rate.mean:.1e}"), -(p[1] or 0)))
        title = "End-to-end p99" if top.end_to_end else "p99 to acknowledgement"
        where = f"{'for' if top.workload else 'in'} {naming.name(top.point, top.workload)}"
        line = f"at {fmt.number(top.rate.mean)} records/s, {where}"
        tiles.append((title, fmt.number(p99), "ms", line + _doubts(top, "latency")))
    return [*tiles, _counts(analysis, missing)]


def _doubts(measured: Measured, figure: cautions.Figure) -> str:
    """The warnings that a tile's figure must not be read without."""
    labels = [
        each
        for each in cautions.gravest(measured.cautions)
        if figure == "latency" or each != cautions.NOISY_LATENCY
    ]
    return "".join(f"; {label}" for label in labels)


def _counts(analysis: Analysis, missing: int) -> tuple[str, str, str, str]:
    originals = twins.originals(analysis.run.suite.points)
    # Twins show the same trials. In an older run each has its own, which began at another time.
    trials = {
        (originals[each.point.id], repeat.number, repeat.measurement.window_start): repeat.measurement
        for each in analysis.measured
        for repeat in each.repeats
    }
    said = [
        fmt.count(len(trials), "trial"),
        fmt.count(sum(each.errors for each in trials.values()), "error"),
    ]
    if missing:
        said.append(f"{fmt.count(missing, 'trial')} missing")
    if alike := sum(originals[each.point.id] != each.point.id for each in analysis.measured):
        said.append(f"{fmt.count(alike, 'point')} with the same settings as another")
    return "Points measured", f"{len(analysis.measured):,}", f"of {len(analysis.results):,}", ", ".join(said)


def _paced(measured: Measured) -> bool:
    """Is its latency one that users would see, at a rate that the cluster carried?"""
    if not (measured.p99 and measured.latency and measured.latency.origin == "due"):
        return False
    # A consumer that starts late, or is busy with each record, times itself more than Kafka.
    if measured.point.consumer_delay or measured.limit.name == "processing_time":
        return False
    return loads.seeks_rate(measured.point) or measured.held
