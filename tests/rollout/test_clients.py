"""What the gate makes of errors, connections and consumer groups."""

import pytest

from brokerlab.probe import clients as beans
from brokerlab.probe.history import History
from brokerlab.rollout import gate
from brokerlab.rollout.model import GroupReading
from brokerlab.rollout.watch import Progress, between
from tests.rollout.test_gate import BOUNDS, USUAL

TOO_LARGE = "Produce MESSAGE_TOO_LARGE"
WELL = GroupReading(members=(2, 2), written=60_000, read=59_000)


def window(**by_broker):
    usual = gate.reading({name: [level] * 60 for name, level in USUAL.items()}, 60)
    known = {"errors": {}, "error_totals": {}, "connects": True, "groups": {}}
    return {name: usual.model_copy(update=known | by_broker.get(name, {})) for name in "abc"}


def harms(before, after, bounds=BOUNDS):
    return " ".join(gate.judge(before, after, "a", "a", bounds).reasons)


def errors(name, recent, total):
    return {"errors": {name: recent}, "error_totals": {name: total}}


@pytest.mark.parametrize("name", [TOO_LARGE, "JoinGroup INVALID_SESSION_TIMEOUT"])
def test_one_final_error_that_is_new_fails_even_if_it_came_before_the_window(name):
    after = window(a=errors(name, 0, 1))
    assert name.split()[1] in harms(window(), after)
    assert gate.failures(window(), after, BOUNDS, "a")
    assert gate.crept(window(), after, "a", BOUNDS).outcome == "failed"


@pytest.mark.parametrize(
    "name",
    [
        "Produce NOT_LEADER_OR_FOLLOWER",
        "JoinGroup MEMBER_ID_REQUIRED",
        "Heartbeat UNKNOWN_MEMBER_ID",
        "ApiVersions UNSUPPORTED_VERSION",
        "CreateTopics POLICY_VIOLATION",
    ],
)
def test_errors_that_clients_mend_or_that_are_not_theirs_pass(name):
    assert harms(window(), window(a=errors(name, 500, 500))) == ""


def test_an_error_that_the_cluster_already_had_fails_only_if_it_grows():
    before = window(b=errors(TOO_LARGE, 20, 9000))
    assert harms(before, window(a=errors(TOO_LARGE, 25, 25))) == ""
    assert "The whole cluster had 20" in harms(before, window(a=errors(TOO_LARGE, 100, 100)))


def test_a_new_error_on_unchanged_brokers_too_is_the_clients_own():
    assert harms(window(), window(a=errors(TOO_LARGE, 3, 3), c=errors(TOO_LARGE, 3, 3))) == ""


def test_an_old_journals_baseline_knows_no_errors_so_none_is_new():
    old = {"errors": None, "error_totals": None, "connects": None, "groups": None}
    assert harms(window(a=old, b=old, c=old), window(a=errors(TOO_LARGE, 3, 900))) == ""


def test_a_changed_broker_that_refuses_new_clients_fails_in_the_warm_up_too():
    shut = window(a={"connects": False})
    assert "a: a new client can no longer connect" in harms(window(), shut)
    assert gate.failures(window(), shut, BOUNDS, "a")
    assert harms(shut, shut) == ""


@pytest.mark.parametrize("now", [{}, {"billing": GroupReading(members=(2, 0), written=0, read=0)}])
def test_a_group_that_empties_fails_whoever_coordinates_it(now):
    assert "members, or cannot be read: billing" in harms(
        window(b={"groups": {"billing": WELL}}), window(b={"groups": now})
    )


def test_a_group_that_is_empty_for_a_moment_does_not_end_a_soak_early():
    after = window(b={"groups": {"billing": GroupReading(members=(2, 0), written=0, read=0)}})
    assert harms(window(b={"groups": {"billing": WELL}}), after, BOUNDS.doubled()) == ""


def test_among_many_groups_a_few_may_end_but_not_those_of_the_changed_broker():
    many = {f"g{n}": WELL for n in range(500)}
    before = window(a={"groups": {"mine": WELL}}, b={"groups": many})
    fewer = dict(list(many.items())[3:])
    assert harms(before, window(a={"groups": {"mine": WELL}}, b={"groups": fewer})) == ""
    assert "mine" in harms(before, window(b={"groups": many}))


@pytest.mark.parametrize(
    ("was", "now", "fails"), [(59_000, 30_000, True), (59_000, 55_000, False), (30_000, 20_000, False)]
)
def test_a_group_that_kept_up_and_falls_behind_fails(was, now, fails):
    before, after = (window(c={"groups": {"g": WELL.model_copy(update={"read": n})}}) for n in (was, now))
    assert ("fall behind: g (read 30,000 of 60,000 records)" in harms(before, after)) == fails
    assert bool(harms(before, after)) == fails


def test_a_group_that_takes_on_a_topic_has_not_fallen_behind():
    first = Progress(name="g", members=1, coordinator=1, partitions=3, committed=100, end=110)
    wider = first.model_copy(update={"partitions": 6, "committed": 200, "end": 10**9})
    assert between(first, wider) == GroupReading(members=(1, 1), written=0, read=0)
    later = first.model_copy(update={"committed": 150, "end": 190})
    assert between(first, later) == GroupReading(members=(1, 1), written=80, read=50)


def test_errors_are_counted_from_zero_when_kafka_makes_their_meter():
    history = History()
    for second in range(20):
        values = {"jvm.started_ms": 1, "replies:Produce:NONE": 99 * second, "replies:Fetch:OLD": 40 + second}
        history.add(second, values | ({"replies:JoinGroup:NEW": 1} if second > 12 else {}), pid=1)
    recent, totals = beans.errors(history.window(9.5, 8))
    assert (recent, totals) == ({"Fetch OLD": 9, "JoinGroup NEW": 1}, {"Fetch OLD": 58, "JoinGroup NEW": 1})
    assert beans.errors(history.window(30, 8)) is None


def test_kafkas_percentiles_are_left_out_while_they_remember_the_start():
    history = History()
    for second in range(6):
        history.add(second, {"jvm.uptime_ms": 1000 * (117 + second), "produce_p99_ms": 50}, pid=1)
    assert beans.derive(history.window(0.6, 4))["produce_p99_ms"] == [None, None, 50, 50]
