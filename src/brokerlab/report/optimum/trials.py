"""A search's trials, as a table and as charts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from brokerlab import formatting as fmt
from brokerlab.analysis import figures, loads, naming
from brokerlab.analysis.usage import Series, Usage
from brokerlab.optimize.model import Seen
from brokerlab.pages.charts import Chart, rounded
from brokerlab.report.optimum import words
from brokerlab.report.optimum.answer import Answer
from brokerlab.results import histogram
from brokerlab.results.model import Trial
from brokerlab.suite import mix
from brokerlab.suite.model import Point

_OTHER, _OVER, _EARLY, _FAILED = "other settings", "over a bound", "ended early", "failed or fell behind"
# Each kind of trial's colour and mark. Later ones are drawn on top.
_MARKS = {
    _OTHER: (8, "dot"),
    _OVER: (1, "dot"),
    _EARLY: (8, "ring"),
    _FAILED: (3, "cross"),
    "your settings": (0, "dot"),
    "candidate": (4, "dot"),
    "winner": (2, "dot"),
}
_BANDS = {"prune": "dropping changes", "confirm": "confirming"}
# Latencies that lie further apart than this factor get a logarithmic axis.
_LOG_ABOVE = 20


@dataclass(frozen=True)
class Row:
    number: int
    seen: Seen
    changes: str
    latency: float | None  # in the unit of `Bound`
    cores: float | None
    whose: str  # your settings, the winner or the rejected candidate; else empty
    fault: str
    why: str

    @property
    def kind(self) -> str:
        return self.fault if self.fault in (_EARLY, _FAILED) else self.whose or self.fault or _OTHER


@dataclass(frozen=True)
class Bound:
    """The one latency that stands for a trial. Several bounds have no unit in common but their own."""

    name: str
    unit: str
    at: float | None

    @staticmethod
    def of(point: Point) -> "Bound":
        bounds = [(name, *it) for name, each in _loads(point) for it in each.slo.items()]
        if len(bounds) > 1:
            return Bound("latency nearest its bound", "times the bound", 1)
        if not bounds:
            return Bound("p99 of the slowest workload" if point.workloads else "p99", "ms", None)
        [(workload, percentile, seconds)] = bounds
        return Bound(f"{percentile} of {workload}" if workload else percentile, "ms", seconds * 1000)

    def measure(self, point: Point, trial: Trial) -> float | None:
        if not trial.measurement:
            return None
        found = []
        for load, own in loads.parts(point, trial.measurement):
            latency = figures.main_latency(own)
            known = (histogram.percentiles_ms(latency.histograms) or latency.reported_ms) if latency else {}
            if self.at is None:
                found.append(known.get("p99", 0))
            else:
                found += [known.get(name, 0) / (bound * 1000) * self.at for name, bound in load.slo.items()]
        return max(found, default=0) or None


def _loads(point: Point) -> Iterator[tuple[str, Point]]:
    return zip(point.workloads or [""], mix.parts(point), strict=True)


def rows(answer: Answer, bound: Bound) -> list[Row]:
    finalist = "winner" if answer.winner else "candidate"
    found = []
    for number, (seen, trial) in enumerate(answer.tried, start=1):
        is_finalist = answer.finalist and seen.changes == answer.outcome.finalist
        fault = (
            _EARLY if seen.ended_early else _FAILED if not seen.sound else _OVER * ((seen.strain or 0) > 1)
        )
        found.append(
            Row(
                number=number,
                seen=seen,
                changes=naming.settings(seen.changes),
                latency=bound.measure(answer.results[trial.point].point, trial),
                cores=Usage.of(Series.of(trial)).broker_cores if answer.goal == "latency" else None,
                whose="your settings" if not seen.changes else finalist if is_finalist else "",
                fault=fault,
                why=(trial.reason or "") if fault == _FAILED else "",
            )
        )
    return found


def over_time(answer: Answer, every: Sequence[Row]) -> Chart:
    """A trial with no figure is drawn on the axis."""
    figure = words.figure(answer)
    bands = []
    for phase, name in _BANDS.items():
        runs = (list(members) for own, members in groupby(every, lambda row: row.seen.phase) if own == phase)
        if spans := [[each[0].number - 0.5, each[-1].number + 0.5] for each in runs]:
            bands.append({"name": name, "spans": spans})
    return _dots(every, [each.number for each in every], [each.seen.figure or 0 for each in every]) | {
        "title": f"{_capital(figure.name)}, trial by trial",
        "unit": figure.unit,
        "axis": "trial",
        "counted": True,
        "bands": bands,
        "rules": {"name": "restart", "x": [number - 0.5 for number in answer.restarts]},
    }


def against_latency(answer: Answer, every: Sequence[Row], bound: Bound) -> Chart | None:
    """Where latency is the goal, the rate is set, and what a setting can cost is CPU."""
    figure = words.figure(answer)
    name, unit = ("broker CPU", "cores a broker") if answer.goal == "latency" else (figure.name, figure.unit)
    placed = [
        (each, x)
        for each in every
        if each.latency and (x := each.cores if answer.goal == "latency" else each.seen.figure)
    ]
    if not placed:
        return None
    shown = [each for each, _ in placed]
    heights = [height for height in (bound.at, *(each.latency for each in shown)) if height]
    return _dots(shown, rounded([x for _, x in placed]), [each.latency for each in shown]) | {
        "title": f"{_capital(bound.name)} against {name}",
        "unit": bound.unit,
        "axis": f"{name}, {unit}",
        "log": max(heights) > _LOG_ABOVE * min(heights),
        "labels": [f"Trial {each.number}: {fmt.number(x)} {unit}" for each, x in placed],
        "bound": bound.at and {"y": bound.at, "name": "bound" + f": {bound.at:g} ms" * (bound.unit == "ms")},
    }


def _capital(name: str) -> str:
    return name if name[1].isdigit() else name[0].upper() + name[1:]


def _dots(every: Sequence[Row], xs: Sequence[float], ys: Sequence[float | None]) -> dict[str, Any]:
    lines = [
        {
            "name": kind,
            "colour": colour,
            "mark": mark,
            "y": rounded([y if each.kind == kind else None for each, y in zip(every, ys, strict=True)]),
        }
        for kind, (colour, mark) in _MARKS.items()
        if any(each.kind == kind for each in every)
    ]
    labels = [f"Trial {each.number}" for each in every]
    return {"x": list(xs), "labels": labels, "step": 0, "wide": True, "dots": True, "lines": lines}
