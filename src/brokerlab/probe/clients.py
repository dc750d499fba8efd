"""What a broker's JMX says of its clients, and of how near it is to a limit. Only a rollout reads these."""

import numpy as np

from brokerlab.probe.history import Window
from brokerlab.probe.metrics import Series

_REQUESTS = "kafka.network:type=RequestMetrics,name="
_STARTED = "jvm.started_ms"
# Kafka's percentiles favour the last minutes. Before this age, they are those of a broker that is starting.
_WARM_MS = 120_000
_TAILS = {
    "produce_p99_ms": f"{_REQUESTS}TotalTimeMs,request=Produce",
    "fetch_local_p99_ms": f"{_REQUESTS}LocalTimeMs,request=FetchConsumer",
}
QUERIES = [
    f"{_STARTED}\tjava.lang:type=Runtime\tStartTime",
    "jvm.uptime_ms\tjava.lang:type=Runtime\tUptime",
    "heap_max_bytes\tjava.lang:type=Memory\tHeapMemoryUsage/max",
    f"replies\t{_REQUESTS}ErrorsPerSec,request=*,error=*\tCount\trequest\terror",
    *(f"{name}\t{bean}\t99thPercentile" for name, bean in _TAILS.items()),
]


def derive(window: Window) -> Series:
    warm = window.level("jvm.uptime_ms") >= _WARM_MS
    found = {name: np.where(warm, window.level(name), np.nan) for name in _TAILS}
    found["heap_share"] = window.level("heap_used_bytes") / window.level("heap_max_bytes")
    return {name: [None if np.isnan(each) else float(each) for each in found[name]] for name in found}


def errors(window: Window) -> tuple[dict[str, int], dict[str, int]] | None:
    """Replies by request and error code: in the window, and since the broker started. None without JMX."""
    if (alive := window.ends(_STARTED)) is None:
        return None
    recent, totals = {}, {}
    for member in window.members("replies"):
        if not member.endswith(":NONE") and (ends := window.ends(f"replies:{member}")):
            # Kafka makes an error's meter when it first occurs, so one that appears has risen from zero.
            first = ends.first if ends.since <= alive.since else 0
            name = member.replace(":", " ")
            recent[name], totals[name] = round(max(ends.last - first, 0)), round(ends.last)
    return recent, totals
