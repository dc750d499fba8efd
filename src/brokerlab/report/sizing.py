"""What `brokerlab capacity` prints."""

from brokerlab.analysis import words
from brokerlab.analysis.capacity import Capacity
from brokerlab.analysis.words import number, percent
from brokerlab.report import terminal


def text(found: Capacity) -> str:
    first, healthy = found.bounds[0], found.scenarios[0]
    days = found.retention_seconds / 86400
    kept = f"{days:g} d" if days >= 1 else f"{days * 24:g} h"
    verdict = (
        f"The target can grow {percent(healthy.headroom)}"
        if healthy.headroom >= 0
        else f"The cluster falls {percent(-healthy.headroom)} short of the target"
    )
    limit = (
        "What runs out first is unknown"
        if first.resource == "unknown"
        else f"First to run out: {first.resource}"
    )
    bounds = [(each.resource, number(each.mb_per_s), each.basis, each.how) for each in found.bounds]
    scenarios = [
        (
            each.name,
            number(each.capacity_mb_per_s),
            percent(each.headroom, True),
            each.basis,
            str(each.brokers_needed),
            words.size(each.disk_bytes_per_broker),
        )
        for each in found.scenarios
    ]
    lines = [
        f"Target: {number(found.target_records_per_s)} records/s, {number(found.target_mb_per_s)} MB/s, "
        f"kept for {kept}: {words.size(found.stored_bytes)} over all replicas.",
        f"Measured: {number(found.measured_mb_per_s)} MB/s on {words.count(found.brokers, 'broker')}, in "
        f"{found.description}.",
        f"{verdict}. {limit}, at {number(first.mb_per_s)} MB/s ({first.basis}).",
    ]
    return "\n".join(
        [
            *map(terminal.paragraph, lines),
            "",
            terminal.table(("resource", "MB/s", "basis", "how"), bounds, right=(1,)),
            "",
            terminal.table(
                ("with", "MB/s", "headroom", "basis", "brokers needed", "disk each"),
                scenarios,
                right=(1, 2, 4, 5),
            ),
            f"Brokers and disk needed are extrapolated, to be at most {percent(found.utilisation)} used.",
            *terminal.bullets("Read with care:", found.cautions),
        ]
    )
