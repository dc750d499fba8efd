"""Plain text for the terminal."""

import textwrap
from collections.abc import Sequence

from brokerlab import formatting as fmt
from brokerlab.analysis import cautions, findings, naming, scorecard
from brokerlab.analysis.results import Analysis, Result
from brokerlab.analysis.scorecard import Scorecard
from brokerlab.analysis.stats import Estimate
from brokerlab.analysis.sweeps import Sweep

_MOST_ROWS = 40
_MOST_FINDINGS = 12
_MOST_VERDICTS = 12


def paragraph(text: str, lead: str = "") -> str:
    return textwrap.fill(
        fmt.printable(text),
        110,
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_on_hyphens=False,
        break_long_words=False,
    )


def margin(figure: Estimate) -> str:
    """Half of a figure's 95% interval, as a share of it."""
    half = figure.half_width
    return f"+-{fmt.percent(half / figure.mean)}" if half is not None and figure.mean else ""


def bullets(title: str, lines: Sequence[str]) -> list[str]:
    return ["", title, *(paragraph(line, "- ") for line in lines)] if lines else []


def verdicts(card: Scorecard, most: int = _MOST_VERDICTS) -> list[str]:
    """The run's verdict, then each point's, the worst first."""
    lines = [card.headline]
    for each in card.worst_first[:most]:
        lines.append(paragraph(f"{each.name}: {each.sentence}", f"  {each.verdict.status:<8}"))
    if len(card.entries) > most:
        lines.append(f"  ... and {len(card.entries) - most:,} more, in summary.csv.")
    return lines


def render(analysis: Analysis, sweeps: Sequence[Sweep], card: Scorecard | None = None) -> str:
    results, card = analysis.results, card or scorecard.of(analysis)
    parts = [*verdicts(card), ""] if card.entries else []
    if results:
        head = ("sweep", "settings", "records/s", "95%", "MB/s", "p99 ms", "limited by")
        cells = [(*_row(result), _warnings(result)) for result in results[:_MOST_ROWS]]
        parts.append(
            fmt.table((*head, "warnings" if any(row[-1] for row in cells) else ""), cells, (2, 3, 4, 5))
        )
    if len(results) > _MOST_ROWS:
        parts.append(f"... and {len(results) - _MOST_ROWS:,} more points, in summary.csv.")
    shown = [result.measured.latency for result in results[:_MOST_ROWS] if result.measured]
    if any(latency and latency.origin == "send" for latency in shown):
        parts.append("* At full speed, latency is mostly time in the client's buffer.")
    if not results and analysis.run.baselines:
        rows = [
            (row.host, row.tool, row.test, row.target, fmt.number(row.value) or "-", row.unit)
            for row in analysis.run.baselines
        ]
        parts.append(fmt.table(("host", "tool", "test", "target", "value", ""), rows, right=(4,)))
    said = [str(problem) for problem in card.problems]
    said += [f"{sweep.name}: {each.claim}" for sweep in sweeps for each in findings.of_sweep(sweep)]
    if said:
        parts += ["", *(paragraph(line, "- ") for line in said[:_MOST_FINDINGS])]
    if len(said) > _MOST_FINDINGS:
        parts.append(f"... and {len(said) - _MOST_FINDINGS:,} more, in report.html.")
    if analysis.measured:
        parts += [paragraph(line, "- ") for line in cautions.cold(analysis.run)]
    return "\n".join(parts).strip("\n") or "Nothing was measured."


def _warnings(result: Result) -> str:
    return ", ".join(cautions.gravest(result.measured.cautions)) if result.measured else ""


def _row(result: Result) -> tuple[str, ...]:
    point, measured = result.point, result.measured
    names = (point.sweep, naming.settings(point.varied))
    if not measured:
        return (*names, "", "", "", "", f"({result.status.replace('_', ' ')})")
    latency = measured.latency
    p99 = fmt.number(latency.percentiles.get("p99")) if latency else ""
    faults = [(result.failed_trials, "failed trial"), (measured.errors, "error")]
    return (
        *names,
        fmt.number(measured.rate.mean),
        margin(measured.rate),
        fmt.number(measured.mb_per_s.mean),
        p99 + ("*" if p99 and latency and latency.origin == "send" else " "),
        measured.limit.name + "".join(f" ({fmt.count(n, noun)})" for n, noun in faults if n),
    )
