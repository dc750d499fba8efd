"""report.html."""

from collections.abc import Sequence

from brokerlab.analysis import cautions, findings, words
from brokerlab.analysis.findings import Finding
from brokerlab.analysis.results import Analysis, Measured
from brokerlab.analysis.sweeps import Sweep, broke
from brokerlab.report import details, html, logging_table, rows, setup
from brokerlab.report.rows import Section

_MOST_FINDINGS = 16


def render(analysis: Analysis, sweeps: Sequence[Sweep]) -> str:
    run = analysis.run
    steps = details.steps_allowed(analysis.measured)
    sections = [rows.section(number, sweep, steps) for number, sweep in enumerate(sweeps, start=1)]
    leading = _leading(sections)
    peak = findings.peak(analysis)
    return html.fill(
        "report.html",
        run=run,
        headline=setup.headline(run),
        tiles=_tiles(analysis),
        problems=findings.problems(analysis),
        peak=peak,
        peak_name=peak and words.name(peak.point),
        peak_limit=peak and findings.limit_sentence(peak),
        leading=leading,
        more=sum(len(section.findings) for section in sections) - len(leading),
        cautions=cautions.of_run(run),
        logging=logging_table.build(analysis.results),
        sections=sections,
        missing=[(words.name(result.point), result) for result in analysis.results if result.status != "ok"],
        baselines=setup.baseline_tests(run),
        facts=setup.facts(run),
        settings=setup.settings(run),
    )


def _leading(sections: Sequence[Section]) -> list[tuple[Section, Finding]]:
    """The findings for the top of the page, in the suite's order. Of too many, each sweep's first."""
    every = [
        (place, order, section, finding)
        for order, section in enumerate(sections)
        for place, finding in enumerate(section.findings)
    ]
    kept = sorted(every, key=lambda each: (each[3].tone != "problem", each[0], each[3].tone != "winner"))
    return [each[2:] for each in sorted(kept[:_MOST_FINDINGS], key=lambda each: (each[1], each[0]))]


def _tiles(analysis: Analysis) -> list[tuple[str, str, str, str]]:
    """A title, a figure, its unit and a line beneath."""
    measured = analysis.measured
    if not measured:
        return []
    tiles = []
    if peak := findings.peak(analysis):
        rate = f"{words.number(peak.rate.mean)} records/s of {words.size(peak.point.record_size)}"
        if peak.point.driver == "wire":
            rate += "; the broker alone, with no real client"
        title = "Highest rate offered" if peak.held else "Peak throughput"
        tiles.append((title, words.number(peak.mb_per_s.mean), "MB/s", rate))
    if paced := [
        (each, each.latency.percentiles.get("p99")) for each in measured if each.latency and _paced(each)
    ]:
        # The heaviest load that was carried, and among equal loads the lowest latency.
        top, p99 = max(paced, key=lambda p: (p[0].end_to_end, float(f"{p[0].rate.mean:.1e}"), -(p[1] or 0)))
        title = "End-to-end p99" if top.end_to_end else "p99 to acknowledgement"
        line = f"at {words.number(top.rate.mean)} records/s, in {words.name(top.point)}"
        tiles.append((title, words.number(p99), "ms", line))
    trials = words.count(sum(len(each.repeats) for each in measured), "trial")
    errors = words.count(sum(each.errors for each in measured), "error")
    tiles.append(
        ("Points measured", f"{len(measured):,}", f"of {len(analysis.results):,}", f"{trials}, {errors}")
    )
    return tiles


def _paced(measured: Measured) -> bool:
    """Is its latency one that users would see, at a rate that the cluster carried?"""
    if not (measured.p99 and measured.latency and measured.latency.origin == "due"):
        return False
    return measured.point.rate == "search" or (
        measured.held and not (measured.point.ramp and broke(measured))
    )
