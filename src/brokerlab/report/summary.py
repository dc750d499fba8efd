"""summary.csv: a row for each point."""

from brokerlab.analysis import figures, naming, scorecard
from brokerlab.analysis.results import Analysis, Measured
from brokerlab.analysis.scorecard import Scorecard
from brokerlab.analysis.stats import Estimate
from brokerlab.formatting import Cell, csv_table
from brokerlab.lab.cluster import Cluster
from brokerlab.results.histogram import PERCENTILES

_SETTINGS = (
    "mode",
    "driver",
    "record_size",
    "partitions",
    "replication_factor",
    "producers",
    "consumers",
    "rate",
)
_FIGURES = (
    *(f"{name}{end}" for name in ("records_per_s", "mb_per_s") for end in ("", "_low", "_high")),
    *(f"{name}_ms" for name in PERCENTILES),
    *("errors", "limited_by", "status", "point", "trials", "failed_trials", "best_records_per_s", "unsent"),
    *("latency_of", "latency_from", "p99_ms_mean", "p99_ms_low", "p99_ms_high"),
    *(f"ack_{name}_ms" for name in PERCENTILES),
    *("consumed_records_per_s", "join_s", "drain_s", "producers_used", "compression_ratio"),
    *("broker_cpu_cores", "broker_memory_bytes", "broker_disk_mb_per_s", "ceiling_mb_per_s", "ceiling_share"),
    *("evidence", "warnings", "reason"),
)
# Last, so that the older columns keep their places.
_ADDED = ("slo", "slo_detail", "missing_trials", "broker_disk_shared")


def render(analysis: Analysis, card: Scorecard | None = None) -> str:
    card = card or scorecard.of(analysis)
    varied = dict.fromkeys(key for result in analysis.results for key in result.point.varied)
    columns = list(dict.fromkeys(["sweep", *varied, *_FIGURES, *_SETTINGS, *_ADDED]))
    rows = []
    for result in analysis.results:
        point, entry = result.point, card.by_point.get(result.point.id)
        row: dict[str, Cell] = {
            **{key: naming.plain(getattr(point, key)) for key in _SETTINGS},
            **{key: naming.plain(value) for key, value in point.varied.items()},
            **(_figures(result.measured, analysis.run.cluster) if result.measured else {"trials": 0}),
            "sweep": point.sweep,
            "point": point.id,
            "status": result.status,
            "failed_trials": result.failed_trials,
            "reason": result.reason,
            "slo": entry.verdict.status if entry else None,
            "slo_detail": entry.sentence if entry else None,
            "missing_trials": card.gaps.by_point.get(point.id, 0),
        }
        rows.append(row)
    return csv_table(columns, rows)


def _figures(measured: Measured, cluster: Cluster | None) -> dict[str, Cell]:
    disk = measured.usage.disk_writes(cluster)
    repeats, latency, ack = measured.measurements, measured.latency, measured.ack_latency
    return {
        **_interval("records_per_s", "records_per_s", measured.rate),
        **_interval("mb_per_s", "mb_per_s", measured.mb_per_s),
        **_interval("p99_ms_mean", "p99_ms", measured.p99),
        **{f"{name}_ms": value for name, value in (latency.percentiles if latency else {}).items()},
        **{f"ack_{name}_ms": value for name, value in (ack.percentiles if ack else {}).items()},
        "latency_of": ("end_to_end" if measured.end_to_end else "ack") if latency else None,
        "latency_from": latency.origin if latency else None,
        "errors": measured.errors,
        "unsent": sum(each.unsent for each in repeats),
        "limited_by": measured.limit.name,
        "evidence": measured.limit.evidence,
        "trials": len(repeats),
        "best_records_per_s": max(measured.rates),
        "consumed_records_per_s": figures.mean(
            figures.records_per_s(e.consumed) for e in repeats if e.consumed
        ),
        "join_s": figures.mean(each.join_seconds for each in repeats),
        "drain_s": figures.mean(each.drain_seconds for each in repeats),
        "producers_used": figures.mean(each.producers for each in repeats),
        "compression_ratio": measured.compression_ratio,
        "broker_cpu_cores": measured.usage.broker_cores,
        "broker_memory_bytes": measured.usage.broker_memory,
        "broker_disk_mb_per_s": disk.mb_per_s if disk else None,
        "broker_disk_shared": naming.plain(disk.shared) if disk else None,
        "ceiling_mb_per_s": measured.ceiling.mb_per_s if measured.ceiling else None,
        "ceiling_share": measured.ceiling_share,
        "warnings": "; ".join(c.meaning if c.label == "note" else c.label for c in measured.cautions),
    }


def _interval(name: str, prefix: str, figure: Estimate | None) -> dict[str, Cell]:
    return {name: figure.mean, f"{prefix}_low": figure.low, f"{prefix}_high": figure.high} if figure else {}
