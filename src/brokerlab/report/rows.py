"""A sweep's table: a bar, the figures and the warnings of each point."""

from collections import Counter
from dataclasses import dataclass, replace

from brokerlab.analysis import findings, naming, settings
from brokerlab.analysis.cautions import Caution
from brokerlab.analysis.findings import Finding
from brokerlab.analysis.results import Result
from brokerlab.analysis.stats import Estimate
from brokerlab.analysis.sweeps import Sweep
from brokerlab.analysis.usage import DiskWrites
from brokerlab.lab.cluster import Cluster
from brokerlab.pages.charts import Chart
from brokerlab.report import charts, details
from brokerlab.suite.model import Point

_ALWAYS_SAID = ("mode", "driver", "record_size", "partitions", "replication_factor", "rate")


@dataclass(frozen=True)
class Bar:
    """In percent of the column's width."""

    length: float
    low: float | None
    high: float | None
    cut: bool = False  # the interval runs on past the column's end

    @staticmethod
    def of(figure: Estimate, top: float) -> "Bar":
        def place(value: float) -> float:
            return round(min(100.0, 100 * value / top), 1) if top else 0.0

        if figure.low is None or figure.high is None:
            return Bar(place(figure.mean), None, None)
        return Bar(place(figure.mean), place(figure.low), place(figure.high), figure.high > top)


def scale(figures: list[Estimate]) -> float:
    """Where a column of bars ends. One wild interval is cut short, so that it cannot flatten every bar."""
    means = max((each.mean for each in figures), default=0)
    return min(max((each.high or each.mean for each in figures), default=0), means * 1.4)


@dataclass(frozen=True)
class Row:
    result: Result
    label: str
    bar: Bar | None
    place: str  # winner, leader, or nothing
    cautions: list[Caution]  # those that the whole sweep does not share
    details: str
    disk: DiskWrites | None = None


@dataclass(frozen=True)
class Section:
    anchor: str
    sweep: Sweep
    keys: str
    fixed: list[str]
    findings: list[Finding]
    unit: str
    rows: list[Row]
    shared: list[Caution]
    legend: list[Caution]
    charts: list[Chart]

    @property
    def has_usage(self) -> bool:
        return any(each.usage.broker_cores is not None for each in self.sweep.measured)

    @property
    def shares_disks(self) -> bool:
        return any(row.disk and row.disk.shared for row in self.rows)

    @property
    def plots_mean_p99(self) -> bool:
        return self.unit == charts.MEAN_P99


def section(number: int, sweep: Sweep, steps: int, cluster: Cluster | None = None) -> Section:
    unit, values = charts.plotted(sweep)
    top = scale([value for value in values if value])
    places = {}
    for contest in sweep.contests:
        if contest.ranking.beaten:
            for place in (contest.ranking.best, *contest.ranking.tied):
                places[contest.entrants[place].point.id] = "winner" if contest.ranking.winner else "leader"
    cautions = _numbered(sweep)
    found = [caution for each in cautions.values() for caution in each]
    tally = Counter((each.label, each.meaning) for each in found)
    legend = {(each.label, each.meaning): Caution(each.label, each.figure, each.meaning) for each in found}
    shared = {key for key, count in tally.items() if count == len(sweep.measured) > 1}
    rows = [
        Row(
            result=result,
            label=naming.label(result.point),
            bar=Bar.of(value, top) if value else None,
            place=places.get(result.point.id, ""),
            cautions=[c for c in cautions.get(result.point.id, []) if (c.label, c.meaning) not in shared],
            details=details.packed(result.measured, steps) if result.measured else "",
            disk=result.measured.usage.disk_writes(cluster) if result.measured else None,
        )
        for result, value in zip(sweep.results, values, strict=True)
    ]
    return Section(
        anchor=f"sweep-{number}",
        sweep=sweep,
        keys=", ".join(map(naming.short_key, sweep.keys)) or "Point",
        fixed=_fixed([result.point for result in sweep.results]),
        findings=findings.of_sweep(sweep),
        unit=unit,
        rows=rows,
        shared=[caution for key, caution in legend.items() if key in shared],
        legend=list(legend.values()),
        charts=charts.of_sweep(sweep),
    )


def _numbered(sweep: Sweep) -> dict[str, list[Caution]]:
    """Each point's warnings. Notes have no label of their own, so a number ties each to its sentence."""
    notes = dict.fromkeys(c.meaning for each in sweep.measured for c in each.cautions if c.label == "note")
    labels = {meaning: f"note {number}" for number, meaning in enumerate(notes, start=1)}
    return {
        each.point.id: [replace(c, label=labels.get(c.meaning, c.label)) for c in each.cautions]
        for each in sweep.measured
    }


def _fixed(points: list[Point]) -> list[str]:
    """The settings that the sweep held the same, less the plain defaults."""
    first = points[0]
    said = []
    for name, field in Point.model_fields.items():
        value = getattr(first, name)
        if name in settings.BOOKKEEPING:
            continue
        if isinstance(value, dict):
            same = [
                key for key in value if all(getattr(each, name).get(key) == value[key] for each in points)
            ]
            said += [
                f"slo.{key}={value[key] * 1000:,g} ms"
                if name == "slo"
                else naming.settings({f"{name}.{key}": value[key]})
                for key in same
            ]
        elif value is not None and all(getattr(each, name) == value for each in points):
            if name in ("duration", "warmup"):
                said.append(f"{name}={value:g} s")
            elif name in _ALWAYS_SAID or value != field.default:
                said.append(naming.settings({name: value}))
    return said
