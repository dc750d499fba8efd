"""What the plan refuses on real brokers, with a producer, a group that keeps up, and one that is behind."""

import re
import time

import pytest

from brokerlab.rollout import run
from tests.rollout import real
from tests.support.foreign import verifiable
from tests.support.shell import wait_until

pytestmark = [pytest.mark.hosts, pytest.mark.kafka, pytest.mark.slow]
MODE = "kraft"


@pytest.fixture(scope="module")
def load(cluster):
    """Gives the time at which the group `audit` stopped reading."""
    running = verifiable.Load(cluster, "orders", "billing")
    try:
        running.start_consumer()
        how = ["--group-id", "audit", "--reset-policy", "earliest"]
        running.start("audit", "VerifiableConsumer", *how)
        running.start_producer(1000)
        running.wait_for_consumer()
        wait_until(lambda: len(cluster.admin.group_commits(["audit"]).get("audit", ())) == 6, 90, "commits")
        running.stop("audit")
        yield time.monotonic()
    finally:
        running.close()


def planned(cluster, folder, text, check=False, **variables):
    said = []
    job = real.job(cluster, folder, check=check, say=said.append, **variables)
    outcome = run.roll_out(job, real.profile(folder, text))
    print(*said, outcome.message, sep="\n")
    return outcome, "\n".join(said)


def number(pattern, text):
    return int(re.search(pattern, text)[1].replace(",", ""))


def test_limits_under_what_is_in_use_are_refused(cluster, one_agent, load, tmp_path):
    original = cluster.states()
    limits = "message.max.bytes: 70, group.max.session.timeout.ms: 20000, max.connections.per.ip: 2"
    outcome, _ = planned(cluster, tmp_path, f"broker: {{{limits}}}\njvm: {{heap: 32MiB}}\n")
    assert outcome.message.startswith("Refused. Nothing was changed.")
    assert 70 < number(r"orders \(([\d,]+) bytes\)", outcome.message) < 17_000  # the producer's batch.size
    assert "session.timeout.ms: billing (45,000 ms)." in outcome.message
    assert number(r"leave room for more: [\d.]+ \((\d+)\)", outcome.message) >= 2
    assert 10 < number(r"(\d+) MiB of its heap", outcome.message) < 300
    assert cluster.states() == original

    limits = "message.max.bytes: 500000, group.max.session.timeout.ms: 45000, max.connections.per.ip: 500"
    more = "max.connections: 1000, group.max.size: 5"
    outcome, plan = planned(cluster, tmp_path, f"broker: {{{limits}, {more}}}\n", check=True)
    assert not outcome.failed
    assert "The longest session.timeout.ms of a group's member is 45,000." in plan
    assert "The largest such group has 1 member." in plan


def test_an_active_puppet_agent_is_refused(cluster, one_agent, tmp_path):
    cluster.hosts["bus2"].sh("systemd-run --unit=puppet sleep 300")
    try:
        outcome, _ = planned(cluster, tmp_path, "broker: {num.io.threads: 3}\n")
    finally:
        cluster.hosts["bus2"].sh("systemctl stop puppet")
    assert "\nbus2: Configuration management is active (puppet.service)." in outcome.message


def test_a_rollback_to_a_shorter_retention_has_to_be_accepted(cluster, one_agent, load, tmp_path):
    original, longer = cluster.states(), "broker: {log.retention.ms: 2592000000}\n"
    outcome, plan = planned(cluster, tmp_path, longer, rollout_pause=True)
    assert outcome.record.state == "paused"
    assert re.search(
        r"log.retention.ms +604800000 +log.retention.hours, default +2592000000 +live +safe", plan
    )
    changed = cluster.states()
    for check in (True, False):
        refused = run.roll_back(real.job(cluster, tmp_path, check=check))
        print(refused.message)
        assert refused.failed
        assert "from 2592000000 to 604800000 can lose data" in refused.message
    assert cluster.states() == changed
    done = run.roll_back(real.job(cluster, tmp_path, rollout_accept_risky=["log.retention.ms"]))
    assert (done.record.state, cluster.states()) == ("undone", original)
    assert "report.html" in done.message


def test_a_short_retention_is_refused_with_the_unread_records(cluster, one_agent, load, tmp_path):
    original = cluster.states()
    time.sleep(max(0, load + 65 - time.monotonic()))
    least = cluster.admin.unread_older_than("orders", 60_000)["audit"]
    outcome, plan = planned(cluster, tmp_path, "broker: {log.retention.ms: 60000}\n")
    most = cluster.admin.unread_older_than("orders", 60_000)["audit"]
    assert outcome.message.startswith("Refused. Nothing was changed.")
    for text in (plan, outcome.message):
        assert "It affects 1 topic (orders)" in text
        assert 0 < least <= number(r"could be deleted, by group: audit \(([\d,]+)\)\.", text) <= most
    print(f"Between {least} and {most} by another count.")
    assert cluster.states() == original
