"""Plain text for the terminal."""

import textwrap
from collections.abc import Sequence

from brokerlab.analysis import findings, words
from brokerlab.analysis.results import Analysis, Result
from brokerlab.analysis.sweeps import Sweep

_MOST_ROWS = 40
_MOST_FINDINGS = 12


def printable(text: str) -> str:
    """Names come from files that others wrote, and must not carry escape codes to a terminal."""
    return "".join(char if char.isprintable() else " " for char in text)


def table(head: Sequence[str], rows: Sequence[Sequence[str]], right: Sequence[int] = ()) -> str:
    """Columns in line; those numbered in `right` hold figures."""
    cells = [[printable(cell) for cell in row] for row in [head, *rows]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join(
            cell.rjust(width) if place in right else cell.ljust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in cells
    )


def paragraph(text: str, lead: str = "") -> str:
    return textwrap.fill(
        printable(text),
        110,
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_on_hyphens=False,
        break_long_words=False,
    )


def bullets(title: str, lines: Sequence[str]) -> list[str]:
    return ["", title, *(paragraph(line, "- ") for line in lines)] if lines else []


def render(analysis: Analysis, sweeps: Sequence[Sweep]) -> str:
    results = analysis.results
    parts = []
    if results:
        head = ("sweep", "settings", "records/s", "95%", "MB/s", "p99 ms", "limited by")
        parts.append(table(head, [_row(result) for result in results[:_MOST_ROWS]], right=(2, 3, 4, 5)))
    if len(results) > _MOST_ROWS:
        parts.append(f"... and {len(results) - _MOST_ROWS:,} more points, in summary.csv.")
    shown = [result.measured.latency for result in results[:_MOST_ROWS] if result.measured]
    if any(latency and latency.origin == "send" for latency in shown):
        parts.append("* At full speed, latency is mostly time in the client's buffer.")
    if not results and analysis.run.baselines:
        rows = [
            (row.host, row.tool, row.test, row.target, words.number(row.value) or "-", row.unit)
            for row in analysis.run.baselines
        ]
        parts.append(table(("host", "tool", "test", "target", "value", ""), rows, right=(4,)))
    said = [str(problem) for problem in findings.problems(analysis)]
    said += [f"{sweep.name}: {each.claim}" for sweep in sweeps for each in findings.of_sweep(sweep)]
    if said:
        parts += ["", *(paragraph(line, "- ") for line in said[:_MOST_FINDINGS])]
    if len(said) > _MOST_FINDINGS:
        parts.append(f"... and {len(said) - _MOST_FINDINGS:,} more, in report.html.")
    return "\n".join(parts).strip("\n") or "Nothing was measured."


def _row(result: Result) -> tuple[str, ...]:
    point, measured = result.point, result.measured
    names = (point.sweep, words.settings(point.varied))
    if not measured:
        return (*names, "", "", "", "", f"({result.status.replace('_', ' ')})")
    half, latency = measured.rate.half_width, measured.latency
    p99 = words.number(latency.percentiles.get("p99")) if latency else ""
    faults = [(result.failed_trials, "failed trial"), (measured.errors, "error")]
    return (
        *names,
        words.number(measured.rate.mean),
        f"+-{words.percent(half / measured.rate.mean)}" if half is not None and measured.rate.mean else "",
        words.number(measured.mb_per_s.mean),
        p99 + ("*" if p99 and latency and latency.origin == "send" else " "),
        measured.limit.name + "".join(f" ({words.count(n, noun)})" for n, noun in faults if n),
    )
