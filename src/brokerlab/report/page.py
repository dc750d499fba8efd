"""report.html."""

from collections.abc import Sequence

from brokerlab.analysis import cautions, findings, words
from brokerlab.analysis.findings import Finding
from brokerlab.analysis.results import Analysis
from brokerlab.analysis.sweeps import Sweep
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
    """The findings for the top of the page, in the suite's order. If there are too many, each sweep's first."""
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
    paced = [
        e
        for e in measured
        if (e.held or e.point.rate == "search") and e.p99 and e.latency and e.latency.origin == "due"
    ]
    if paced:
        top = max(
            paced, key=lambda e: (e.end_to_end, float(f"{e.rate.mean:.1e}"), -(e.p99.mean if e.p99 else 0))
        )
        p99 = words.number(top.latency.percentiles["p99"]) if top.latency else ""
        title = "End-to-end p99" if top.end_to_end else "p99 to acknowledgement"
        tiles.append(
            (title, p99, "ms", f"at {words.number(top.rate.mean)} records/s, in {words.name(top.point)}")
        )
    trials = words.count(sum(len(each.repeats) for each in measured), "trial")
    errors = words.count(sum(each.errors for each in measured), "error")
    tiles.append(
        ("Points measured", f"{len(measured):,}", f"of {len(analysis.results):,}", f"{trials}, {errors}")
    )
    return tiles
