"""What `brokerlab capacity` prints."""

from collections.abc import Callable

from brokerlab import formatting as fmt
from brokerlab.analysis.capacity import Capacity, Scenario
from brokerlab.formatting import number, percent
from brokerlab.report import terminal

_UNKNOWN = "cannot tell"


def text(found: Capacity) -> str:
    bounds = [
        (each.resource, _span(each.mb_per_s, each.mb_per_s_high), each.basis, each.how)
        for each in found.bounds
    ]
    head = ("with", "MB/s", "headroom", "basis", "brokers needed", "disk each")
    lines = [
        *map(terminal.paragraph, filter(None, _summary(found))),
        "",
        fmt.table(("resource", "MB/s", "basis", "how"), bounds, right=(1,)),
        "",
        fmt.table(head, [_row(each) for each in found.scenarios], right=(1, 2, 4, 5)),
    ]
    if not found.declined:
        lines.append(
            f"Brokers and disk needed are extrapolated, to be at most {percent(found.utilisation)} used."
        )
    if found.next_sweep:
        lines += ["", "To find the limit, add this to the suite's `sweeps` and run it again:"]
        lines += [f"  {fmt.printable(line)}" for line in found.next_sweep.splitlines()]
    return "\n".join([*lines, *terminal.bullets("Read with care:", found.cautions)])


def _summary(found: Capacity) -> list[str | None]:
    days = found.retention_seconds / 86400
    kept = (
        "compacted" if found.compacted else f"kept for {f'{days:g} d' if days >= 1 else f'{days * 24:g} h'}"
    )
    record = found.bytes_per_record
    return [
        found.slo and f"The slo is {found.slo} at {number(found.measured_mb_per_s)} MB/s. {found.slo_detail}",
        found.declined and f"Cannot tell how many brokers are needed. {found.declined}",
        f"Target: {number(found.target_records_per_s)} records/s, {number(found.target_mb_per_s)} MB/s, "
        f"{kept}: {_span(found.stored_bytes_low or 0, found.stored_bytes, fmt.size)} over all replicas.",
        f"A record takes {_span(record.low, record.high)} bytes in the log. {record.how}" if record else None,
        f"Measured: {number(found.measured_mb_per_s)} MB/s on {fmt.count(found.brokers, 'broker')}, in "
        f"{found.description}.",
        _answer(found),
    ]


def _answer(found: Capacity) -> str | None:
    healthy = found.scenarios[0]
    low, high = healthy.headroom, healthy.headroom_high
    if not healthy.capacity_mb_per_s:
        return None
    if low >= 0:
        verdict = (
            f"The target can grow {_span(low, high, percent) if low or high else 'by an unknown amount'}"
        )
    elif high is not None and high < 0:
        verdict = f"The cluster falls {_span(-high, -low, percent)} short of the target"
    else:
        verdict = "The run does not show whether that is enough for the target"
    first = " or ".join(found.first_to_run_out)
    return (
        f"The cluster carries {_span(healthy.capacity_mb_per_s, healthy.capacity_mb_per_s_high)} MB/s"
        f"{' within the slo' if found.slo else ''}. {verdict}. "
        + (f"First to run out: {first}." if first else "What runs out first is unknown.")
    )


def _row(each: Scenario) -> tuple[str, ...]:
    capacity = _span(each.capacity_mb_per_s, each.capacity_mb_per_s_high)
    headroom = _span(each.headroom, each.headroom_high, lambda share: percent(share, True))
    if not each.capacity_mb_per_s and each.capacity_mb_per_s_high != 0:
        headroom = _UNKNOWN
    most, fewest = each.brokers_needed, each.brokers_needed_low
    if most is None or each.disk_bytes_per_broker is None:
        return (each.name, capacity, headroom, each.basis, _UNKNOWN, "")
    brokers, disk = str(most), fmt.size(each.disk_bytes_per_broker)
    if fewest != most and each.disk_bytes_per_broker_with_fewest:
        brokers = f"at most {most}" if each.capacity_mb_per_s_high is None else f"{fewest} to {most}"
        disk = f"{fmt.size(each.disk_bytes_per_broker_with_fewest)} with {fewest}, {disk} with {most}"
    return (each.name, capacity, headroom, each.basis, brokers, disk)


def _span(low: float, high: float | None, show: Callable[[float], str] = number) -> str:
    if high is None:
        return f"at least {show(low)}" if low or show is not number else "unknown"
    if show(low) == show(high):
        return show(high)
    return f"{show(low)} to {show(high)}" if low else f"at most {show(high)}"
