"""Setting runs side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from brokerlab.analysis import cautions, figures, setups, stats, words
from brokerlab.analysis.cost import Cost, per_terabyte, prices_of
from brokerlab.analysis.matching import Index
from brokerlab.analysis.results import Analysis, Measured, Result
from brokerlab.analysis.setups import Setup
from brokerlab.analysis.stats import Change, Estimate
from brokerlab.analysis.sweeps import Metric
from brokerlab.suite.model import Point


@dataclass(frozen=True)
class Cell:
    """One point on one set-up."""

    figure: Estimate  # of the row's metric
    rate: Estimate
    mb_per_s: float
    change: Change | None  # from the first set-up that has the point
    provisionings: int
    limited_by: str
    cost: Cost | None
    warnings: list[str]


@dataclass(frozen=True)
class Row:
    point: Point
    metric: Metric
    cells: list[Cell | None]  # for each set-up
    best: int
    beaten: list[int]
    winner: bool

    @property
    def rests_on_one_provisioning(self) -> bool:
        return any(cell and cell.provisionings == 1 for cell in self.cells)


@dataclass(frozen=True)
class Comparison:
    setups: list[Setup]
    rows: list[Row]
    unmatched: list[tuple[str, str]]  # a point's name, and why it is not ranked
    differences: dict[str, list[str]]
    cautions: list[str]


# By set-up, then by provisioning, then by run.
_Found = list[list[list[tuple[Analysis, Measured]]]]


def compare(analyses: Sequence[Analysis], pool: bool = True) -> Comparison:
    columns = setups.pooled(analyses) if pool else setups.each_run(analyses)
    indexes = {id(analysis): Index(analysis) for analysis in analyses}
    layout = [setup.provisionings for setup in columns]
    matched: list[tuple[Point, _Found]] = []
    unmatched: dict[str, str] = {}
    seen: set[int] = set()
    for analysis in analyses:
        brokers = indexes[id(analysis)].brokers
        for result in analysis.results:
            if not result.measured or id(result) in seen:
                continue
            alike = {key: index.alike(result.point, brokers) for key, index in indexes.items()}
            alike[id(analysis)] = result
            seen.update(id(each) for each in alike.values() if each)
            found = [[kept for runs in column if (kept := _measured(runs, alike))] for column in layout]
            if sum(map(bool, found)) > 1:
                matched.append((result.point, found))
            else:
                others = [(each, indexes[id(each)]) for each in analyses if each is not analysis]
                unmatched.setdefault(words.name(result.point), _why_alone(result.point, brokers, others))
    return Comparison(
        setups=columns,
        rows=[_row(point, found, len(matched)) for point, found in matched],
        unmatched=list(unmatched.items()),
        differences=setups.differences(columns),
        cautions=list(dict.fromkeys(_cautions(analyses))),
    )


def _measured(runs: list[Analysis], alike: dict[int, Result | None]) -> list[tuple[Analysis, Measured]]:
    return [(run, result.measured) for run in runs if (result := alike[id(run)]) and result.measured]


def _why_alone(point: Point, brokers: int, others: list[tuple[Analysis, Index]]) -> str:
    for analysis, index in others:
        if not (namesake := index.namesake(point)):
            continue
        if keys := index.unlike(point, brokers, namesake.point):
            return f"In {analysis.run.id} it differs in {words.listed(keys)}."
        if not namesake.measured:
            return f"In {analysis.run.id} it has no figure ({namesake.status.replace('_', ' ')})."
    return "No other set-up has a point like it."


def _cautions(analyses: Sequence[Analysis]) -> Iterator[str]:
    for analysis in analyses:
        if analysis.run.status != "complete":
            yield f"{analysis.run.id} is not complete: its status is {analysis.run.status}."
        yield from cautions.of_run(analysis.run)
        if (prices := prices_of(analysis.run)) and prices.date:
            yield f"Costs are for each rate held all day, at the prices of {prices.date} ({prices.source})."


def metric_for(measured: Sequence[Measured]) -> Metric:
    """If all held a set rate, their throughput is the same and their latency is what differs."""
    return "p99" if all(each.held and each.p99 for each in measured) else "rate"


def figure_of(measured: Measured, metric: Metric) -> Estimate:
    return measured.p99 if metric == "p99" and measured.p99 else measured.rate


def _pool(provisionings: list[list[Estimate]]) -> Estimate:
    """The interval is over the widest thing that was repeated: provisionings, else runs, else trials."""
    if len(provisionings) > 1:
        return stats.estimate([fmean(run.mean for run in runs) for runs in provisionings])
    runs = provisionings[0]
    return stats.estimate([run.mean for run in runs]) if len(runs) > 1 else runs[0]


def _row(point: Point, found: _Found, rows: int) -> Row:
    present = [place for place, column in enumerate(found) if column]
    metric = metric_for([each for column in found for runs in column for _, each in runs])
    values = [_pool([[figure_of(each, metric) for _, each in runs] for runs in found[p]]) for p in present]
    cells: list[Cell | None] = [None] * len(found)
    for place, value in zip(present, values, strict=True):
        change = stats.change(values[0], value, rows * (len(present) - 1)) if place != present[0] else None
        cells[place] = _cell(found[place], value, change)
    ranking = stats.rank(values, metric == "rate", rows)
    return Row(
        point, metric, cells, present[ranking.best], [present[p] for p in ranking.beaten], ranking.winner
    )


def _cell(column: list[list[tuple[Analysis, Measured]]], figure: Estimate, change: Change | None) -> Cell:
    every = [each for runs in column for _, each in runs]
    mb_per_s = _pool([[each.mb_per_s for _, each in runs] for runs in column]).mean
    compression = figures.mean(each.log_ratio for each in every)
    return Cell(
        figure=figure,
        rate=_pool([[each.rate for _, each in runs] for runs in column]),
        mb_per_s=mb_per_s,
        change=change,
        provisionings=len(column),
        limited_by=", ".join(dict.fromkeys(each.limit.name for each in every)),
        cost=per_terabyte(every[0].point, mb_per_s, compression, prices_of(column[0][0][0].run)),
        warnings=list(dict.fromkeys(c.label for each in every for c in each.cautions if c.figure == "rate")),
    )
