"""A run's drills for the terminal, and as summary.csv."""

from collections.abc import Sequence

from brokerlab import formatting as fmt
from brokerlab.analysis import naming
from brokerlab.drills.expectations import COUNTS, TIMES, figure, show
from brokerlab.drills.model import Account, Outcome
from brokerlab.formatting import Cell, csv_table


def copy_rate(outcome: Outcome) -> float | None:
    """MB/s of re-replication. Over several incidents, the slowest."""
    return min((each.copied_mb_per_s for each in outcome.incidents if each.copied_mb_per_s), default=None)


def verdict(outcome: Outcome) -> str:
    """One line."""
    said = [f"{outcome.status.capitalize()}."]
    if account := outcome.account:
        counts = [f"{value:,} {key.replace('_', ' ')}" for key in COUNTS if (value := getattr(account, key))]
        said.append(", ".join([f"{account.sent:,} sent", f"{account.read:,} read", *counts]) + ".")
    return " ".join([*said, *outcome.reasons])


def terminal(outcomes: Sequence[Outcome]) -> str:
    lines = []
    for outcome in outcomes:
        lines += [outcome.case.title, f"  {verdict(outcome)}"]
        times = {
            key.replace("_", " ").replace("isr", "ISR"): show(key, figure(outcome, key)) for key in TIMES
        }
        if rate := copy_rate(outcome):
            times["re-replication"] = f"{fmt.number(rate)} MB/s"
        if any(times.values()):
            lines.append("  " + ", ".join(f"{name} {text}" for name, text in times.items() if text))
    return "\n".join(lines)


def as_csv(outcomes: Sequence[Outcome]) -> str:
    varied = dict.fromkeys(key for outcome in outcomes for key in outcome.case.point.varied)
    times = [f"{key}_s" for key in TIMES]
    columns = ["drill", "case", *varied, "status", *Account.model_fields, *times, "copied_mb_per_s", "reason"]
    rows = []
    for outcome in outcomes:
        row: dict[str, Cell] = {
            "drill": outcome.case.drill,
            "case": outcome.case.name,
            **{key: naming.plain(value) for key, value in outcome.case.point.varied.items()},
            "status": outcome.status,
            **(outcome.account.model_dump() if outcome.account else {}),
            **{f"{key}_s": figure(outcome, key) for key in TIMES},
            "copied_mb_per_s": copy_rate(outcome),
            "reason": " ".join(outcome.reasons),
        }
        rows.append(row)
    return csv_table(columns, rows)
