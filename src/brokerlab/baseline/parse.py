"""From each tool's output to rows of run.json. Output that cannot be read is a stated gap."""

import json
import re
from collections.abc import Callable, Mapping
from statistics import median
from typing import Any, Literal

from brokerlab.results.model import Baseline

Unit = Literal["MB/s", "IOPS", "ms"]


def _dd(output: str) -> float:
    moved = json.loads(output)
    return float(moved["bytes"] / moved["seconds"] / 1e6)


def _hdparm(output: str) -> float:
    # hdparm's MB is 2^20 bytes, and it changes to kB for a slow disk.
    [(figure, unit)] = re.findall(r"= *([\d.]+) ([kM])B/sec", output)
    return float(figure) * {"k": 2**10, "M": 2**20}[unit] / 1e6


def _job(output: str) -> Any:
    # fio prints its warnings ahead of the JSON.
    [job] = json.JSONDecoder().raw_decode(output[output.index("{") :])[0]["jobs"]
    if job["error"]:
        raise ValueError(f"error {job['error']}")
    return job


def _fio_bandwidth(output: str) -> float:
    return float(sum(_job(output)[way]["bw_bytes"] for way in ("read", "write")) / 1e6)


def _fio_iops(output: str) -> float:
    return float(sum(_job(output)[way]["iops"] for way in ("read", "write")))


def _fio_sync(percentile: str) -> Callable[[str], float]:
    return lambda output: float(_job(output)["sync"]["lat_ns"]["percentile"][percentile] / 1e6)


def _iperf3(output: str) -> float:
    report = json.loads(output)
    if "error" in report:
        raise ValueError(report["error"])
    # The sender's figure counts what is still in its socket buffer.
    return float(report["end"]["sum_received"]["bits_per_second"] / 8e6)


def _round_trip(output: str) -> float:
    return float(median(json.loads(output)) * 1000)


# By tool and job: the tests that its output holds.
_READERS: dict[tuple[str, str], list[tuple[str, Unit, Callable[[str], float]]]] = {
    ("dd", "write"): [("write", "MB/s", _dd)],
    ("dd", "read"): [("read", "MB/s", _dd)],
    ("hdparm", "cached_read"): [("cached_read", "MB/s", _hdparm)],
    ("hdparm", "read"): [("read", "MB/s", _hdparm)],
    ("fio", "write"): [("write", "MB/s", _fio_bandwidth)],
    ("fio", "read"): [("read", "MB/s", _fio_bandwidth)],
    ("fio", "random_write"): [("random_write", "IOPS", _fio_iops)],
    ("fio", "random_read"): [("random_read", "IOPS", _fio_iops)],
    ("fio", "fsync"): [
        ("fsync_p50", "ms", _fio_sync("50.000000")),
        ("fsync_p99", "ms", _fio_sync("99.000000")),
    ],
    ("iperf3", "throughput"): [("throughput", "MB/s", _iperf3)],
    ("tcp", "round_trip"): [("round_trip", "ms", _round_trip)],
}


def rows(host: str, outcome: Mapping[str, Any]) -> list[Baseline]:
    """An outcome has a tool, a job, a target, a note, and an output or None."""
    found = []
    tool, target = outcome["tool"], outcome["target"]
    for test, unit, read in _READERS[tool, outcome["job"]]:
        value, note = None, outcome["note"]
        if outcome["output"] is not None:
            try:
                value = float(f"{read(outcome['output']):.5g}")
            except (ValueError, KeyError, TypeError, ZeroDivisionError) as error:
                note = f"{tool} gave no figure: {error}"
        found.append(
            Baseline(host=host, tool=tool, test=test, target=target, value=value, unit=unit, note=note)
        )
    return found
