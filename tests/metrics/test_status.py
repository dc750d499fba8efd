"""A cluster's status from two snapshots, and how it is shown."""

import io

import pytest
from rich.console import Console

from brokerlab.errors import InputError
from brokerlab.status import exporter
from brokerlab.status.snapshot import Snapshot
from brokerlab.status.summary import summarise
from brokerlab.status.view import render
from brokerlab.status.watch import remember


def snapshot(at, logs, commits=(), brokers=(1, 2), group="readers", **fields):
    """A log is a leader, its replicas, those in sync, and its end offset."""
    keys = ("leader", "replicas", "isr", "end_offset")
    partitions = [dict(zip(keys, log, strict=True), topic="t", partition=n) for n, log in enumerate(logs)]
    committed = [{"topic": "t", "partition": n, "offset": offset} for n, offset in enumerate(commits)]
    return Snapshot(
        controller=1,
        brokers=[{"id": node, "address": f"b{node}:9092"} for node in brokers],
        partitions=partitions,
        groups=[{"name": group, "commits": committed}],
        groups_at=at,
        offsets_at=at,
        **fields,
    )


def healthy(at, ends, commits=(), **fields):
    return snapshot(at, [(1, [1, 2], [1, 2], ends[0]), (2, [2, 1], [1, 2], ends[1])], commits, **fields)


def shown(status, most=None):
    console = Console(file=io.StringIO(), width=200)
    console.print(render(status, most))
    return console.file.getvalue()


def test_rates_and_lag():
    status = summarise(healthy(0, [100, 100], [50, 100]), healthy(20, [2100, 500], [250, 500]), {})
    assert status.healthy
    assert status.records_per_s == status.topics[0].records_per_s == 120
    assert [broker.records_per_s for broker in status.brokers] == [100, 20]
    [group] = status.groups
    assert (group.lag, group.records_per_s, group.lag_per_s) == (1850, 30, 90)


def committing(at, every=5.0, share=1.0):
    """1,000 records a second go to each partition. The group reads `share` of them, and commits in steps."""
    return healthy(at, [round(1000 * at)] * 2, [round(1000 * share * (at // every) * every)] * 2)


def watched(seconds, interval=2.0, commit_interval=5.0, **group):
    history, before = [], None
    for step in range(int(seconds / interval)):
        now = committing(100.7 + step * interval, **group)
        history = remember(history, now, commit_interval)
        assert len(history) <= 8
        if before:
            yield summarise(before, now, {}, history[0], commit_interval)
        before = now


@pytest.mark.parametrize("start", [100.5, 104.0])
def test_a_window_shorter_than_the_commits_gives_a_group_no_rate_and_no_trend(start):
    status = summarise(committing(start), committing(start + 2), {})
    assert status.records_per_s == 2000
    assert (status.groups[0].records_per_s, status.groups[0].lag_per_s) == (None, None)
    assert "use --watch, or --interval 15" in shown(status)


@pytest.mark.parametrize(
    ("interval", "every", "told"), [(2, 5, 5), (0.7, 5.4, 5), (17, 5, 5), (101, 5, 5), (2, 30, 30)]
)
def test_a_group_that_keeps_up_never_shows_a_trend(interval, every, told):
    groups = [status.groups[0] for status in watched(600, interval, told, every=every)]
    assert not any(group.lag_per_s for group in groups)
    rated = [group for group in groups if group.records_per_s is not None]
    assert len(rated) > 0.8 * len(groups)
    assert all(abs(group.records_per_s - 2000) <= group.margin_per_s for group in rated)
    assert rated[-1].records_per_s == pytest.approx(2000, rel=0.1)


@pytest.mark.parametrize("share", [0, 0.7])
def test_a_group_that_falls_behind_shows_it(share):
    *_, last = watched(90, share=share)
    assert last.groups[0].lag_per_s == pytest.approx(2000 * (1 - share), rel=0.2)


def test_a_change_within_the_margin_is_shown_as_no_trend():
    text = shown(summarise(committing(100), committing(118), {}))
    assert "no trend" in text
    assert "1,667 +-667" in text


def test_a_lost_broker_and_what_it_took_with_it():
    now = snapshot(2, [(1, [2, 1], [1], 90), (None, [2], [2], None)], [40, 7], brokers=[1])
    status = summarise(now, now, {1: "one", 2: "two", 3: "empty"})
    assert status.problems == [
        "Broker 2 (two) is down.",
        "Broker 3 (empty) is down.",
        "Offline partitions: t-1.",
        "Under-replicated partitions: t-0.",
    ]
    assert not status.healthy
    assert status.not_on_preferred_leader == 1
    assert [(each.leaders, each.preferred_leaders, each.out_of_sync) for each in status.brokers[:2]] == [
        (1, 0, 0),
        (0, 2, 2),
    ]
    assert "at least 50" in shown(status)


def test_what_is_unknown_is_not_zero_and_not_healthy():
    status = summarise(healthy(0, [9, 9]), healthy(2, [None, 3], unread={"some offsets": "timed out"}), {})
    assert status.records_per_s is None
    assert status.groups[0].lag is None
    assert (status.healthy, status.problems) == (False, ["Could not read some offsets: timed out"])


def test_a_groups_name_stays_text():
    now = healthy(0, [1, 1], group="[red]x[/oops]\x1b[2J")
    assert r"[red]x[/oops]\x1b[2J" in shown(summarise(now, now, {}))


def test_rows_that_are_left_out_are_counted():
    now = healthy(0, [1, 1])
    now.groups *= 5
    assert "and 3 more; --all shows them" in shown(summarise(now, now, {}), 2)


@pytest.mark.parametrize("interval", ["often", "10ms"])
def test_a_bad_scrape_interval_is_refused(interval):
    with pytest.raises(InputError, match="prometheus_interval"):
        exporter.scrape_configuration("lab", {"a": "a:1"}, interval)


def test_a_missing_rules_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="jmx_exporter_rules_file"):
        exporter.configuration(str(tmp_path / "rules.yml"))
