"""A comparison as text, as JSON and as a page."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from brokerlab.analysis import words
from brokerlab.analysis.compare import Cell, Comparison, Row
from brokerlab.analysis.findings import Finding
from brokerlab.analysis.regression import Verdict
from brokerlab.analysis.stats import Estimate
from brokerlab.analysis.words import number
from brokerlab.report import html, terminal
from brokerlab.report.rows import Bar, scale

UNITS = {"rate": "records/s", "p99": "p99 ms"}


def findings(found: Comparison, verdict: Verdict | None) -> list[Finding]:
    said = []
    if verdict:
        said.append(Finding("problem" if verdict.regressions else "winner", str(verdict)))
        said += [Finding("problem", line) for line in verdict.regressions]
        said += [Finding("tie", line) for line in verdict.doubts]
    if not found.rows:
        return [*said, Finding("problem", "No two set-ups measured a point alike, so nothing is ranked.")]
    points = words.count(len(found.rows), "point")
    wins = Counter(row.best for row in found.rows if row.winner)
    said += [
        Finding("winner", f"{found.setups[n].name} is best at {won:,} of {points}.")
        for n, won in wins.most_common()
    ]
    if tied := len(found.rows) - wins.total():
        said.append(Finding("tie", f"No clear winner at {tied:,} of {points}."))
    if any(row.rests_on_one_provisioning for row in found.rows):
        once = [
            setup.name
            for place, setup in enumerate(found.setups)
            if any((cell := row.cells[place]) and cell.provisionings == 1 for row in found.rows)
        ]
        each = "each" if len(once) == len(found.setups) else f"of {words.listed(once)}"
        detail = (
            "Repeats on one set of machines say nothing of the next set. Runs on new machines are pooled."
        )
        said.append(Finding("fact", f"This ranking rests on one provisioning {each}.", detail))
    return said


def money(amount: float | None) -> str:
    return "unknown" if amount is None else f"{amount:,.2f}"


def _costs(cell: Cell) -> tuple[str, str]:
    if not (cost := cell.cost):
        return "", ""
    return f"{money(cost.machines_and_disks)} {cost.currency}", money(cost.cross_zone)


def text(found: Comparison, verdict: Verdict | None) -> str:
    priced = any(cell and cell.cost for row in found.rows for cell in row.cells)
    head = ("point", "set-up", "figure", "", "95%", "change (95% interval)", "limited by")
    lines = []
    for row in found.rows:
        name = words.name(row.point)
        for place, cell in enumerate(row.cells):
            if cell is None:
                continue
            half, change = cell.figure.half_width, cell.change
            lines.append(
                (
                    name,
                    found.setups[place].name + (" *" if row.winner and place == row.best else ""),
                    number(cell.figure.mean),
                    UNITS[row.metric],
                    f"+-{words.percent(half / cell.figure.mean)}"
                    if half is not None and cell.figure.mean
                    else "",
                    f"{words.percent(change.share, True)} ({words.interval(change)})" if change else "",
                    cell.limited_by,
                    *(_costs(cell) if priced else ()),
                )
            )
            name = ""
    parts = []
    if lines:
        parts.append(
            terminal.table((*head, *(("per TB", "+ cross-zone") if priced else ())), lines, (2, 4, 7, 8))
        )
        parts += ["* Best by more than the noise."] * any(row.winner for row in found.rows)
    differed = [f"{key}: {' | '.join(v or '-' for v in values)}" for key, values in found.differences.items()]
    parts += terminal.bullets("What differed:", differed or ["Nothing that the runs recorded."])
    parts += terminal.bullets("Not ranked:", [f"{name}: {why}" for name, why in found.unmatched])
    parts += terminal.bullets("Read with care:", found.cautions)
    parts += terminal.bullets("Findings:", [str(each) for each in findings(found, verdict)])
    return "\n".join(parts).lstrip("\n")


def _estimate(figure: Estimate) -> dict[str, float | None]:
    return {"mean": figure.mean, "low": figure.low, "high": figure.high, "n": figure.n}


def data(found: Comparison, verdict: Verdict | None) -> dict[str, Any]:
    names = [setup.name for setup in found.setups]
    return {
        "setups": [
            {
                "name": setup.name,
                "runs": [each.run.id for each in setup.analyses],
                "provisionings": len(setup.provisionings),
            }
            for setup in found.setups
        ],
        "points": [
            {
                "point": row.point.id,
                "sweep": row.point.sweep,
                "varied": row.point.varied,
                "metric": {"rate": "records_per_s", "p99": "p99_ms"}[row.metric],
                "winner": names[row.best] if row.winner else None,
                "rests_on_one_provisioning": row.rests_on_one_provisioning,
                "results": [
                    {
                        "setup": name,
                        **_estimate(cell.figure),
                        "records_per_s": cell.rate.mean,
                        "mb_per_s": cell.mb_per_s,
                        "change": cell.change
                        and asdict(cell.change) | {"significant": cell.change.significant},
                        "limited_by": cell.limited_by,
                        "cost_per_tb": cell.cost and asdict(cell.cost),
                        "warnings": cell.warnings,
                    }
                    for name, cell in zip(names, row.cells, strict=True)
                    if cell
                ],
            }
            for row in found.rows
        ],
        "unmatched": [{"point": name, "why": why} for name, why in found.unmatched],
        "differences": found.differences,
        "cautions": found.cautions,
        "gate": verdict and asdict(verdict) | {"passed": not verdict.regressions},
    }


def _bars(row: Row) -> list[Bar | None]:
    top = scale([cell.figure for cell in row.cells if cell])
    return [Bar.of(cell.figure, top) if cell else None for cell in row.cells]


def page(found: Comparison, verdict: Verdict | None) -> str:
    return html.fill(
        "compare.html",
        found=found,
        findings=findings(found, verdict),
        rows=[(words.name(row.point), UNITS[row.metric], row, _bars(row)) for row in found.rows],
        priced=any(cell and cell.cost for row in found.rows for cell in row.cells),
        costs=_costs,
    )
