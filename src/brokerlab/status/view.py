"""A cluster's status, for a terminal."""

from collections.abc import Iterable, Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from brokerlab.status.summary import BrokerStatus, GroupStatus, Status, TopicStatus

Cell = str | int | float | Text | None


def render(status: Status, most: int | None) -> RenderableType:
    """At most `most` topics and groups: those in trouble first, then the busiest."""
    up = sum(broker.up for broker in status.brokers)
    heading = (
        f"Cluster {status.cluster_id}: {up} of {len(status.brokers)} brokers up, "
        f"controller {'unknown' if status.controller is None else status.controller}, "
        f"{_text(status.records_per_s)} records/s in"
    )
    counts = (
        f"{sum(topic.partitions for topic in status.topics):,} partitions: "
        f"{len(status.under_replicated):,} under-replicated, {len(status.offline):,} offline, "
        f"{status.not_on_preferred_leader:,} not on their preferred leader"
    )
    parts: list[RenderableType] = [Text(heading, "bold"), Text(counts)]
    parts += [_text(problem, "red") for problem in status.problems]
    columns = (
        "Broker",
        "Host",
        "Rack",
        "State",
        "Leaders",
        "Preferred",
        "Replicas",
        "Out of sync",
        "Records/s",
    )
    parts += _table(columns, 4, [_broker(broker) for broker in status.brokers], None)
    topics = sorted(status.topics, key=lambda t: (-t.offline, -t.under_replicated, -(t.records_per_s or 0)))
    columns_of_topics = ("Topic", "Partitions", "Replicas", "Under-replicated", "Offline", "Records/s")
    parts += _table(columns_of_topics, 1, [_topic(topic) for topic in topics], most)
    columns_of_groups = ("Group", "Topics", "State", "Members", "Lag", "Lag change/s", "Records/s")
    parts += _table(columns_of_groups, 3, [_group(group) for group in status.groups], most)
    parts += _window(status)
    return Group(*parts)


def _window(status: Status) -> list[Text]:
    if any(group.records_per_s is not None for group in status.groups):
        return [Text(f"Groups' rates are from their commits over {status.group_seconds:.0f} s.")]
    if status.groups and status.group_seconds < status.group_seconds_needed:
        needed = f"{status.group_seconds_needed:g}"
        return [Text(f"Groups' rates need {needed} s of commits: use --watch, or --interval {needed}.")]
    return []


def _broker(broker: BrokerStatus) -> list[Cell]:
    state = Text("up", "green") if broker.up else Text("DOWN", "bold red")
    counts = (broker.leaders, broker.preferred_leaders, broker.replicas, _alarm(broker.out_of_sync))
    return [str(broker.id), broker.host or broker.address, broker.rack, state, *counts, broker.records_per_s]


def _topic(topic: TopicStatus) -> list[Cell]:
    trouble = (_alarm(topic.under_replicated), _alarm(topic.offline))
    return [topic.name, topic.partitions, topic.replication_factor, *trouble, topic.records_per_s]


def _group(group: GroupStatus) -> list[Cell]:
    lag = f"at least {group.lag:,}" if group.lag is not None and group.unknown_partitions else group.lag
    change = None if group.lag_per_s is None else f"{round(group.lag_per_s):+,}"
    rate: Cell = group.records_per_s
    if group.records_per_s and group.margin_per_s:
        rate = f"{_text(rate)} +-{_text(group.margin_per_s)}"
        change = change or (None if group.unknown_partitions else "no trend")
    return [group.name, ", ".join(group.topics), group.state, group.members, lag, change, rate]


def _alarm(count: int) -> Text:
    return _text(count, "red" if count else "")


def _text(cell: Cell, style: str = "") -> Text:
    """A group's name is any text that a client sent, so it is neither markup nor a terminal's escapes."""
    if isinstance(cell, Text):
        return cell
    if isinstance(cell, str):
        return Text("".join(each if each.isprintable() else repr(each)[1:-1] for each in cell), style)
    return Text("-" if cell is None else f"{cell:,.0f}", style)


def _table(
    columns: Sequence[str], words: int, rows: Sequence[Iterable[Cell]], most: int | None
) -> list[RenderableType]:
    """The first `words` columns hold words, and the rest numbers."""
    if not rows:
        return [Text(f"\nNo {columns[0].lower()}s.")]
    table = Table(box=None, pad_edge=False)
    for number, column in enumerate(columns):
        table.add_column(column, justify="left" if number < words else "right", overflow="fold")
    for row in rows[:most]:
        table.add_row(*map(_text, row))
    hidden = len(rows) - table.row_count
    return [Text(), table, *([Text(f"and {hidden:,} more; --all shows them")] if hidden else [])]
