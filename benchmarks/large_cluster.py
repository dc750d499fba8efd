"""A look at 100 brokers, 50,000 topics and 200,000 partitions, beside one at a tenth of the topics.

    python -m benchmarks.large_cluster

The admin agent is the real one, with its default limits, and Kafka's client decodes every answer. The brokers
are made up (tests/support/made_up), so the time that real ones take to answer is not counted. It exits with 1
if a limit is passed, a look is wrong, or ten times the topics take more than fifteen times as long.
Both figures for the heap are upper bounds: most collections leave the old generation's garbage.
"""

import os
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar
from unittest import mock

from brokerlab.errors import LabError
from brokerlab.kafka import safety
from brokerlab.kafka.view import View
from brokerlab.production.cluster import Cluster
from brokerlab.production.inventory import Client
from tests.support import made_up

T = TypeVar("T")

BROKERS, SIZES, PARTITIONS = 100, (5_000, 50_000), 4
LATER_LOOKS = 3
MOST_GROWTH = 15
_HEAP = "peak heap, with its garbage (MB)"
_LOOKS = ("first look (s)", "later looks, median (s)")


def timed(work: Callable[[], T]) -> tuple[float, T]:
    began = time.perf_counter()
    result = work()
    return time.perf_counter() - began, result


def objections(cluster: Cluster, view: View) -> list[str]:
    """Every rule that a rollout asks before and after one restart."""
    nodes, waivers = cluster.nodes, safety.Waivers()
    return [
        *safety.ailments(nodes, view),
        *safety.unavoidable_outages(nodes, view, waivers),
        *safety.restart_risks(nodes[0], nodes, view, waivers),
        *safety.not_back(nodes[0], view),
    ]


def measure(topics: int) -> dict[str, float]:
    with (
        tempfile.TemporaryDirectory() as folder,
        made_up.brokers(BROKERS, topics, PARTITIONS) as brokers,
        brokers.cluster(Path(folder)) as cluster,
    ):
        log = Path(folder, "gc.log")
        with mock.patch.dict(os.environ, JAVA_TOOL_OPTIONS=f"-Xlog:gc:file={log}"):
            admin = cluster.kafka.admin
        first, view = timed(cluster.view)
        later = statistics.median(timed(cluster.view)[0] for _ in range(LATER_LOOKS))
        collections = re.findall(r"(\d+)M->(\d+)M", log.read_text())
        rules, found = timed(lambda: objections(cluster, view))
        names = sorted({each.topic for each in view.partitions})
        settings, values = timed(
            lambda: admin.some_configs("TOPIC", names, ["retention.ms", "cleanup.policy"])
        )
        sizes, dirs = timed(admin.log_dirs)
    own = sum(each.own_min_isr for each in view.partitions)
    seen = (len(view.brokers), len(view.partitions), own, len(values), sum(len(d.replicas) for d in dirs))
    partitions = topics * PARTITIONS
    if found or seen != (BROKERS, partitions, partitions // 10, topics, 3 * partitions):
        raise LabError(f"The look at {topics:,} topics is wrong: {seen} {found}")
    return {
        **dict(zip(_LOOKS, (first, later), strict=True)),
        _HEAP: max(int(before) for before, _ in collections),
        "peak heap after a collection (MB)": max(int(after) for _, after in collections),
        "safety rules for one restart (s)": rules,
        "two settings of every topic (s)": settings,
        "the size of every replica (s)": sizes,
    }


def main() -> int:
    limits = Client()
    print(f"Limits: {limits.admin_heap_mb} MB and {limits.admin_timeout_seconds:g} s. {BROKERS} brokers.")
    try:
        small, large = map(measure, SIZES)
    except LabError as error:
        print(error)
        return 1
    print(f"{'topics':36}{SIZES[0]:>9,}{SIZES[1]:>9,}{'ratio':>8}")
    for name, value in large.items():
        print(f"{name:36}{small[name]:9.2f}{value:9.2f}{value / small[name]:8.1f}")
    # Python's share of a look counts too, though the agent's limit does not cover it.
    most = (min(limits.admin_timeout_seconds, MOST_GROWTH * small[name]) for name in _LOOKS)
    return int(any(large[name] > limit for name, limit in zip(_LOOKS, most, strict=True)))


if __name__ == "__main__":
    sys.exit(main())
