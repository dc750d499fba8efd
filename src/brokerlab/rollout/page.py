"""The report of a rollout: its outcome, the waves on a timeline, the gate's figures, and what changed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from brokerlab.files import write_atomically
from brokerlab.formatting import number
from brokerlab.pages.html import fill
from brokerlab.rollout import gate, plan_text, timeline_chart
from brokerlab.rollout.model import Change, Figure, Record, nodes_by_text

_STAGES = {
    "changing": "Partly changed",
    "restarting": "Partly changed",
    "changed": "Changed",
    "undoing": "Partly rolled back",
    "restarting_back": "Partly rolled back",
    "undone": "Rolled back",
}
_UNITS = (("d", 86400), ("h", 3600), ("min", 60), ("s", 1))


@dataclass(frozen=True)
class Measure:
    """One signal over a wave's brokers."""

    label: str
    unit: str
    bound: str  # "at most" or "at least"
    by_broker: dict[str, Figure]
    worst: Figure
    failed: int


@dataclass(frozen=True)
class Figures:
    measures: list[Measure]  # those that failed come first
    brokers: list[str]  # likewise


def write(record: Record, folder: Path, stopped: str = "") -> Path:
    """`stopped` is the error that ended the playbook, which the journal does not hold."""
    file = folder / "report.html"
    write_atomically(file, render(record, stopped))
    return file


def render(record: Record, stopped: str = "") -> str:
    by_wave = [figures(wave.verdict.figures if wave.verdict else []) for wave in record.waves]
    judged = any(each.measures for each in by_wave)
    return fill(
        "rollout.html",
        record=record,
        outcome=plan_text.state(record),
        stopped=stopped,
        waves=list(zip(record.waves, by_wave, strict=True)),
        overall=figures([] if judged else _first_and_last(record)),
        chart=timeline_chart.lay_out(record.timeline),
        changes=_changes(record),
        stages=_stages(record),
        restarts=sum(len(progress.restarts) for progress in record.progress.values()),
        node_notes=nodes_by_text(
            (name, note) for name, progress in record.progress.items() for note in progress.plan.notes
        ),
        length=timeline_chart.length,
        moment=_moment,
        duration=_duration,
        value=_value,
    )


def figures(compared: Sequence[Figure]) -> Figures:
    measures = []
    for name in dict.fromkeys(each.signal for each in compared):
        own = [each for each in compared if each.signal == name]
        if not any(each.failed or each.before is not None or each.after is not None for each in own):
            continue
        at_least = name in gate.TRAFFIC
        # A journal outlives the names of the gate's signals.
        known = gate.SIGNALS.get(name) or gate.TRAFFIC.get(name)
        label, unit = (known.label, known.unit) if known else (name, "")
        ranked = sorted(own, key=lambda each: _badness(each, at_least))
        measures.append(
            Measure(
                label=label,
                unit=unit,
                bound="at least" if at_least else "at most",
                by_broker={each.broker: each for each in ranked},
                worst=ranked[-1],
                failed=len({each.broker for each in own if each.failed}),
            )
        )
    brokers = dict.fromkeys(each.broker for each in sorted(compared, key=lambda each: not each.failed))
    return Figures(sorted(measures, key=lambda each: not each.failed), list(brokers))


def _badness(figure: Figure, at_least: bool) -> tuple[bool, bool, float]:
    """How near a figure is to its limit, or with no limit, how far it has moved the wrong way."""
    judged = figure.limit is not None
    against = figure.limit if judged else figure.before
    if figure.after is None or against is None:
        return figure.failed, judged, math.inf if figure.failed else -math.inf
    over, under = (against, figure.after) if at_least else (figure.after, against)
    return figure.failed, judged, over / under if under else math.inf if over else 1.0


def _first_and_last(record: Record) -> list[Figure]:
    """For a journal whose verdicts have no figures."""
    return [
        Figure(
            broker=name,
            signal=signal,
            before=gate.level(record.before, name, signal),
            after=gate.level(record.after, name, signal),
        )
        for name in record.before
        if name in record.after
        for signal in record.before[name].signals
    ]


def _changes(record: Record) -> list[tuple[Change, list[str]]]:
    """Each distinct change, and its nodes. One for the whole cluster has none."""
    by_key = sorted(plan_text.node_changes(record), key=lambda pair: (pair[0].section, pair[0].key))
    return by_key + [(each, []) for each in record.begun_cluster_wide]


def _stages(record: Record) -> dict[str, list[str]]:
    touched = [(name, _STAGES[progress.stage]) for name, progress in record.progress.items()]
    untouched = [(name, "Not touched") for name in record.pending if name not in record.progress]
    return nodes_by_text(touched + untouched)


def _moment(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M:%S}"


def _duration(seconds: float) -> str:
    """In its two largest units, such as "2 d 3 h"."""
    left = round(seconds)
    parts: list[str] = []
    for name, size in _UNITS:
        whole, left = divmod(left, size)
        if whole or parts:
            parts.append(f"{whole} {name}" if whole else "")
    return " ".join(parts[:2]).strip() or "under 1 s"


def _value(value: float | None) -> str:
    if value is not None and 0 < value < 0.001:
        return "<0.001"
    return number(value) or "-"
