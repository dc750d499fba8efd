"""The gate at its default bounds, on real brokers under Kafka's verifiable producer and a consumer group."""

import re
import time

import pytest

from brokerlab.rollout import run
from tests.rollout import real
from tests.rollout.real import BROKERS
from tests.support.foreign import install, verifiable

pytestmark = [pytest.mark.hosts, pytest.mark.kafka, pytest.mark.slow]
MODE = "kraft"


def roll_out(cluster, folder, text, **variables):
    return run.roll_out(real.job(cluster, folder, **real.GATE | variables), real.profile(folder, text))


def refused_and_then_stopped(cluster, folder, key, value, **variables):
    """The plan refuses the key. Accepted by name, it is stopped at the canary and undone. Says why."""
    original, text = cluster.states(), f"broker: {{{key}: {value}}}\n"
    refused = roll_out(cluster, folder, text)
    assert (refused.failed, refused.changed) == (True, False)
    assert key in refused.message
    outcome = roll_out(cluster, folder, text, rollout_accept_risky=[key], **variables)
    assert (outcome.failed, outcome.record.state, len(outcome.record.progress)) == (True, "undone", 1)
    assert cluster.states() == original
    return outcome.record.failure


def warm_up(load):
    """A request for each record: at the load's own 40 a second, the JIT compiler takes far longer."""
    burst = ["--num-records", 1_000_000, "--record-size", 10, "--throughput", 3000]
    load.start("burst", "ProducerPerformance", *burst, settings="batch.size=0\nbuffer.memory=100000\n")
    time.sleep(150)
    assert load.is_running("burst")
    load.stop("burst")
    time.sleep(10)


def assert_nothing_lost(load):
    assert load.result["per_second"] >= 1000
    assert (load.result["failed"], load.result["lost"]) == (0, 0)


def test_harm_a_retention_that_would_delete_unread_records_is_refused(cluster, tmp_path):
    original = cluster.states()
    with verifiable.load(cluster) as load:
        load.stop("consumer")
        time.sleep(70)
        outcome = roll_out(cluster, tmp_path, "broker: {log.retention.ms: 60000}\n")
    assert (outcome.failed, outcome.changed) == (True, False)
    assert verifiable.GROUP in outcome.message
    assert cluster.states() == original
    assert_nothing_lost(load)


def test_harm_a_size_limit_under_one_producers_records(cluster, tmp_path):
    with verifiable.load(cluster) as load:
        large = ["--num-records", 3000, "--record-size", 200_000, "--throughput", 1]
        load.start("large", "ProducerPerformance", *large)
        time.sleep(15)
        reason = refused_and_then_stopped(cluster, tmp_path, "message.max.bytes", 100_000)
    assert "MESSAGE_TOO_LARGE" in reason
    assert_nothing_lost(load)


def test_harm_a_session_limit_under_the_consumers(cluster, shared_agent, tmp_path):
    def on_the_soak(text):
        print(text)
        # A member that never joins again is never refused, so the application is deployed anew.
        if "soaking" in text:
            load.stop("consumer")
            load.start_consumer()

    with verifiable.load(cluster) as load:
        (group,) = shared_agent.link.call("group_progress", 60, timeout_ms=20000)["groups"]
        canary = {"rollout_canary": BROKERS[group["coordinator"] - 1], "say": on_the_soak}
        reason = refused_and_then_stopped(cluster, tmp_path, "group.max.session.timeout.ms", 10_000, **canary)
    assert "INVALID_SESSION_TIMEOUT" in reason
    assert not load.result["consumer_survived"]
    assert_nothing_lost(load)


def test_harm_a_connection_limit_that_only_new_clients_meet(cluster, tmp_path):
    with verifiable.load(cluster) as load:
        reason = refused_and_then_stopped(cluster, tmp_path, "max.connections.per.ip", 2)
    assert "a new client can no longer connect" in reason
    assert_nothing_lost(load)


def test_harm_a_full_collection_every_few_seconds_shows_only_in_the_tail(cluster, tmp_path):
    original = cluster.states()
    flags = "UseG1GC: true, G1PeriodicGCInterval: 6000, G1PeriodicGCInvokesConcurrent: false, NewSize: 150MiB"
    # So small a heap is collected in 30 ms. Checking it as well takes as long as a larger one would.
    text = f"jvm: {{{flags}, VerifyAfterGC: true}}\nallow_keys: [VerifyAfterGC]\n"
    with verifiable.load(cluster) as load:
        outcome = roll_out(cluster, tmp_path, text, rollout_pause=True)
        # Had it passed, it would spoil the tests that follow.
        run.roll_back(real.job(cluster, tmp_path))
    assert (outcome.record.state, len(outcome.record.progress)) == ("undone", 1)
    failed = {each.signal for each in outcome.record.waves[0].verdict.figures if each.failed}
    assert "round_trip" in failed
    # The pauses themselves may be named too. No mean latency moves.
    assert failed <= {"round_trip", "produce_p99", "fetch_p99", "gc"}
    assert cluster.states() == original
    assert_nothing_lost(load)


def test_the_gate_writes_only_to_a_topic_that_is_named(cluster, one_agent, tmp_path):
    text, brief = "broker: {num.io.threads: 3}\n", {"rollout_warmup_seconds": 0, "rollout_pause": True}
    cluster.admin.create_topics(["probe"], 3, 3)
    with verifiable.load(cluster) as load:
        missing = roll_out(cluster, tmp_path, text, rollout_probe_topic="prove", check=True)
        assert re.search(r"no topic prove\. Did you mean probe", missing.message)
        assert cluster.admin.list_topics() == ["orders", "probe"]
        outcome = roll_out(cluster, tmp_path, text, rollout_probe_topic="probe", **brief)
        run.roll_back(real.job(cluster, tmp_path))
    (probe,) = (each for each in outcome.record.waves[0].verdict.figures if each.signal == "probe")
    assert 0 < probe.after < probe.limit
    assert min(cluster.admin.end_offsets(["probe"], 3)) > 200
    assert_nothing_lost(load)


def test_a_harmless_profile_that_needs_restarts_passes_five_times_in_five(cluster, tmp_path):
    starts = cluster.starts()
    with verifiable.load(cluster) as load, cluster.outages() as outages:
        for attempt in range(5):
            warm_up(load)
            outcome = roll_out(cluster, tmp_path, f"broker: {{queued.max.requests: {501 + attempt}}}\n")
            assert outcome.record.state == "done", outcome.message
    assert real.restarts_since(cluster, starts) == {f"{name}/{install.UNIT}": 5 for name in BROKERS}
    assert max(map(len, outages)) == 1
    assert load.result["consumer_survived"]
    assert_nothing_lost(load)
