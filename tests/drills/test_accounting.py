"""The accounting over runs of numbers, against plain sets and against records with known fates."""

from collections import Counter
from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from brokerlab.drills import checked
from brokerlab.drills.accounting import Tally, Told, minus, settle, size, total, union
from brokerlab.drills.model import Account, Loss
from brokerlab.kafka.admin import LogDir, Replica
from brokerlab.suite.model import Point

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)
numbers = st.sets(st.integers(0, 60))
# What the producer was told, whether the log has the record, and which of two hosts' consumers got it.
fates = st.tuples(st.sampled_from(["ok", "refused", "timeout"]), st.booleans(), st.sets(st.integers(0, 1)))


def runs(some):
    some = set(some)
    firsts, lasts = (sorted(each for each in some if each + side not in some) for side in (-1, 1))
    return [(first, last + 1) for first, last in zip(firsts, lasts, strict=True)]


@seeded
@given(numbers, numbers, numbers)
def test_runs_behave_as_sets(one, other, third):
    assert minus(runs(one), runs(other)) == runs(one - other)
    assert union(map(runs, (one, other, third))) == runs(one | other | third)
    assert size(runs(one)) == len(one)


@seeded
@given(st.lists(st.lists(fates, max_size=25), min_size=1, max_size=3))
def test_every_record_is_counted_once_by_its_fate(producers):
    def where(test):
        return [runs(at for at, fate in enumerate(own) if test(*fate)) for own in producers]

    acknowledged, refused = (where(lambda told, *_, word=word: told == word) for word in ("ok", "refused"))
    told = {
        at: Told(sent=len(own), acknowledged=acknowledged[at], refused=refused[at])
        for at, own in enumerate(producers)
    }
    log = Tally(partition=4, seen=where(lambda _, stored, __: stored))
    live = [Tally(partition=4, seen=where(lambda *fate, host=host: host in fate[2])) for host in (0, 1)]
    expected = Counter()
    for word, stored, hosts in (fate for own in producers for fate in own):
        if word == "ok":
            expected["read" if stored else "lost"] += 1
            expected["missed"] += stored and not hosts
        else:
            expected["refused" if word == "refused" and not stored else "unknown"] += 1
            expected["unknown_stored"] += stored
        expected.update(sent=1, redelivered=int(len(hosts) == 2))

    account, losses = settle(told, log, live)

    assert account == Account(**expected)
    assert account.sent == account.read + account.lost + account.refused + account.unknown
    assert {(each.producer, each.first + at) for each in losses for at in range(each.records)} == {
        (producer, at)
        for producer, own in enumerate(producers)
        for at, (word, stored, _) in enumerate(own)
        if word == "ok" and not stored
    }


def test_a_trillion_records_cost_only_their_gaps():
    told = {0: Told(sent=10**12, acknowledged=[(0, 10**12)], refused=[])}
    account, losses = settle(told, Tally(partition=0, seen=[[(0, 7), (10, 10**12)]]), [])
    assert account == Account(sent=10**12, read=10**12 - 3, lost=3)
    assert losses == [Loss(partition=0, producer=0, first=7, records=3)]
    assert total([account, account]).lost == 6


def test_a_record_that_was_never_sent_or_reached_a_consumer_damaged_is_corrupt():
    told = {0: Told(sent=2, acknowledged=[(0, 2)], refused=[])}
    assert settle(told, Tally(partition=0, seen=[[(0, 5)]], corrupt=1), [])[0].corrupt == 4
    live = Tally(partition=0, seen=[[(0, 1)]], corrupt=1)
    account, _ = settle(told, Tally(partition=0, seen=[[(0, 2)]]), [live])
    assert account == Account(sent=2, read=2, corrupt=1, missed=1)


def test_the_audit_waits_for_records_that_only_the_leader_has(monkeypatch):
    monkeypatch.setattr(checked, "_SETTLE", 0)
    followers, ends, asked = iter([5, 5, 9, 9, 9]), iter([5, 5, 5, 9, 9]), []

    def log_dirs(_):
        replicas = [
            Replica(topic="t", partition=0, bytes=each, future=False) for each in (9, next(followers))
        ]
        return [LogDir(node_id=1, path="", replicas=replicas)]

    def each(_command, shares, _timeout):
        asked.extend(share["ends"] for share in shares)
        return []

    admin = SimpleNamespace(log_dirs=log_dirs, end_offsets=lambda *_: [next(ends)])
    fleet = SimpleNamespace(admin=admin, links=[None], each=each)
    checked.CheckedLoad(fleet, Point(partitions=1, producer={"acks": "1"}), "t").audit([])
    assert asked == [{0: 9}]
