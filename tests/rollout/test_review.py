"""What a plan and a rollback refuse, against a Kafka and hosts in memory."""

import contextlib
from collections import Counter
from types import SimpleNamespace

import pytest

from brokerlab.errors import InputError
from brokerlab.kafka.admin import EARLIEST, LATEST, GroupSessions
from brokerlab.production.discovery import Process
from brokerlab.production.inventory import parse
from brokerlab.profile.resolve import HostShape, resolve_sections
from brokerlab.remote.link import CommandFailed
from brokerlab.rollout import cost, plan_text, profile_settings, review_back, risky, run
from brokerlab.rollout.engine import Engine
from brokerlab.rollout.model import Change, NodePlan, Options, Progress, Record
from brokerlab.rollout.plan import Facts, plan_node
from brokerlab.rollout.review import Review
from tests.rollout import real
from tests.rollout.simulated import SLOW, Simulated, sections
from tests.rollout.test_plan import BROKER, setting

NOW, HOUR = 1_000_000.0, 3_600_000
TOPIC = {
    "cleanup.policy": "delete",
    "retention.ms": "604800000",
    "retention.bytes": "-1",
    "min.compaction.lag.ms": "0",
    "remote.storage.enable": "false",
}
IN_FORCE = {
    "log.retention.ms": None,
    "log.retention.hours": "720",
    "log.retention.bytes": "-1",
    "log.cleanup.policy": "delete",
    "unclean.leader.election.enable": "false",
    "min.insync.replicas": "2",
    "offsets.retention.minutes": "10080",
    "message.max.bytes": "1048588",
    "socket.request.max.bytes": "104857600",
    "max.connections": "2147483647",
    "max.connections.per.ip": "2147483647",
    "max.connections.per.ip.overrides": "",
    "group.max.session.timeout.ms": "1800000",
    "group.min.session.timeout.ms": "6000",
    "group.max.size": "2147483647",
    "controlled.shutdown.enable": "true",
    "queued.max.requests": "500",
}


class Fake:
    """A cluster, its admin client and its hosts. A partition has 1,000 records of 1 KB, one a minute."""

    timeout = 1.0

    def __init__(self, topics=None, down=False):
        self.kafka = self.admin = self.hosts = self
        self.topics = topics or {
            "orders": {},
            "own": {"retention.ms": "5", "max.message.bytes": "9999999"},
            "table": {"cleanup.policy": "compact"},
        }
        self.commits = {"audit": {("orders", 0): 100}, "billing": {("orders", 0): 990, ("own", 0): 0}}
        self.sessions = [GroupSessions(name="billing", classic=True, members=3, session_timeouts_ms=[45000])]
        self.used = {
            "largest_batches": {"by_topic": {"orders": 5000, "own": 900_000}, "read": 3, "partitions": 3},
            "connections": {"10.0.0.7": 40, "10.0.0.8": 2},
            "addresses": {"10.0.0.7": "10.0.0.7"},
            "kept_heap": 9 << 30,
            "memory_maps": 300_000,
        }
        self.calls, self.down, self.processes = Counter(), down, {}

    def _answer(self, name, answer):
        self.calls[name] += 1
        if self.down:
            raise CommandFailed("no answer")
        return answer

    def call(self, host, command, **args):
        return self._answer(command, self.used[command])

    def log_dirs(self, timeout):
        replicas = [SimpleNamespace(topic=name, partition=0, bytes=10**6) for name in self.topics]
        return self._answer("sizes", [SimpleNamespace(replicas=replicas)] * 3)

    def some_configs(self, kind, names, keys, timeout):
        inherited = {key: setting(TOPIC.get(key, "1")) for key in keys}
        own = {n: {k: setting(v, "DYNAMIC_TOPIC_CONFIG") for k, v in self.topics[n].items()} for n in names}
        return self._answer("configs", {name: inherited | own[name] for name in names})

    def offsets_at(self, moments, timeout):
        def offset(at):
            kept = round((NOW * 1000 - at) / 60_000)
            return {EARLIEST: 0, LATEST: 1000}.get(at, max(0, 1000 - kept) if kept else -1)

        return self._answer("offsets", [offset(at) for at in moments.values()])

    def committing_groups(self, timeout):
        return self._answer("groups", {"audit": False, "billing": True})

    def group_commits(self, groups, timeout):
        return self._answer("commits", self.commits)

    def group_sessions(self, most_bytes, timeout):
        return self._answer("sessions", self.sessions)


@pytest.fixture(autouse=True)
def _fixed_time(monkeypatch):
    monkeypatch.setattr(cost, "time", SimpleNamespace(time=lambda: NOW))


def options(**variables):
    return parse(Options, "rollout", real.defaults() | {f"rollout_{k}": v for k, v in variables.items()})


def facts(node=BROKER, text="", version="4.4.0", now=None, **process):
    running = Process(config_path="/c", config_text=text, options=["-Xmx24g"], **process)
    settings = {key: setting(value) for key, value in (IN_FORCE | (now or {})).items() if node.is_broker}
    return Facts(node, running, version, 64 << 30, 1_000_000, 90_000, settings)


def reviewed(goal, given=None, fake=None, **variables):
    given, chosen = given or facts(), options(**variables)
    plan = plan_node(given, sections(**goal), chosen.accept_risky)
    Review(fake or Fake(), chosen).add_to(plan, given)
    return plan


@pytest.mark.parametrize(
    ("key", "value", "said"),
    [
        (
            "log.retention.ms",
            str(HOUR),
            "1 topic (orders), with 1 MB on disk before replication. About 940 KB",
        ),
        ("log.retention.ms", str(HOUR), "could be deleted, by group: audit (840). All unread"),
        ("log.retention.ms", "1", "could be deleted, by group: audit (900), billing (10)."),
        ("log.retention.hours", "1", "could be deleted, by group: audit (840)."),
        ("log.retention.hours", "700", "None of that could be deleted at once."),
        ("log.retention.bytes", "250000", "could be deleted, by group: billing (750), audit (650)."),
        ("log.cleanup.policy", "compact", "2 topics (orders, own)"),
        ("unclean.leader.election.enable", "true", "3 topics (orders, own, table), with 3 MB"),
        ("min.insync.replicas", "1", "Unread records there, by group: billing (1,010), audit (900)."),
        ("offsets.retention.minutes", "60", "no members now, with their unread records: audit (900)."),
    ],
)
def test_a_change_that_can_lose_data_is_refused_unless_accepted_and_its_cost_is_said(key, value, said):
    refused, accepted = (reviewed({"broker": {key: value}}, accept_risky=keys) for keys in (["heap"], [key]))
    (refusal,) = refused.refusals
    assert f"add {key} to rollout_accept_risky" in refusal
    assert accepted.refusals == []
    for text in (refusal, refused.notes[0], accepted.notes[0]):
        assert said in text


def test_it_is_refused_too_when_its_cost_cannot_be_found_out():
    (refusal,) = reviewed({"broker": {"log.retention.ms": "5"}}, fake=Fake(down=True)).refusals
    assert "could not be found out: no answer." in refusal


def test_zookeeper_may_not_stop_syncing_and_may_be_told_to_go_on():
    keeper = facts(BROKER.model_copy(update={"roles": ["zookeeper"]}), zookeeper=True)
    (refusal,) = reviewed({"zookeeper": {"forceSync": "no"}}, keeper).refusals
    assert "forceSync from yes to no can lose data" in refusal
    assert (
        reviewed({"zookeeper": {"forceSync": "yes", "autopurge.snapRetainCount": "5"}}, keeper).refusals == []
    )


def test_the_cost_of_fifty_thousand_topics_is_asked_in_batches_and_once_for_all_nodes():
    fake = Fake({f"t{n}": {} for n in range(50_000)})
    review = Review(fake, options())
    for _ in range(3):
        plan = plan_node(facts(), sections(broker={"log.retention.ms": str(HOUR)}))
        review.add_to(plan, facts())
        assert "50,000 topics" in plan.refusals[0]
    assert fake.calls == {"sizes": 1, "configs": 100, "offsets": 30, "groups": 1, "commits": 1}


def test_the_plan_shows_a_synonyms_value_and_warns_of_the_way_back():
    plan = reviewed({"broker": {"log.retention.ms": "-1"}})
    assert [(each.before, each.source) for each in plan.changes] == [
        ("2592000000", "log.retention.hours, file")
    ]
    assert plan.refusals == []
    assert "Taking log.retention.ms back to 2592000000 later can lose data" in plan.notes[0]


def test_a_value_that_held_through_a_synonym_is_not_left_behind_by_a_rollback():
    site = Simulated(1, brokers=3, wanted=sections(broker={"log.retention.ms": "999999999999"}))
    table = plan_text.plan(site.survey(), "tuned", options(), None)
    assert "604800000  log.retention.hours, default  999999999999  live     safe" in table
    assert (site.run().state, site.run(back=True).state) == ("done", "undone")
    assert site.snapshot() == site.original


def test_a_plugins_key_is_named_and_not_called_safe():
    plan = reviewed({"broker": {"acme.x": "1"}})
    assert (plan.refusals, risky.label(plan.changes[0])) == ([], "unknown")
    assert "acme.x=1 has no class" in plan.notes[0]


@pytest.mark.parametrize(
    ("key", "tight", "roomy", "said"),
    [
        ("message.max.bytes", "4999", "5000", "larger: orders (5,000 bytes)."),
        ("socket.request.max.bytes", "5000", "900000", "larger: own (900,000 bytes)."),
        ("max.connections", "50", "53", "It has 42 connections open."),
        ("listener.name.plaintext.max.connections", "50", "53", "It has 42 connections open."),
        ("max.connections.per.ip", "40", "50", "more: 10.0.0.7 (40)."),
        ("max.connections.per.ip.overrides", "10.0.0.7:9", "10.0.0.7:90", "more: 10.0.0.7 (40)."),
        ("group.max.session.timeout.ms", "44999", "45000", "billing (45,000 ms)."),
        ("group.min.session.timeout.ms", "45001", "45000", "billing (45,000 ms)."),
        ("group.max.size", "2", "3", "more members: billing (3)."),
    ],
)
def test_a_limit_under_what_is_in_use_is_refused_and_any_lower_one_is_said(key, tight, roomy, said):
    (refusal,) = reviewed({"broker": {key: tight}}).refusals
    assert said in refusal
    assert reviewed({"broker": {key: tight}}, accept_risky=[f"broker.{key}"]).refusals == []
    fits = reviewed({"broker": {key: roomy}})
    verdict = "can refuse clients" if key == "socket.request.max.bytes" else "fits what is in use now"
    assert (fits.refusals, f"to {roomy} {verdict}." in fits.notes[0]) == ([], True)
    blind = reviewed({"broker": {key: tight}}, fake=Fake(down=True))
    assert (blind.refusals, "could not be found out" in blind.notes[0]) == ([], True)


def test_an_address_with_an_override_is_not_held_to_the_general_limit():
    given = facts(now={"max.connections.per.ip.overrides": "10.0.0.7:100"})
    assert reviewed({"broker": {"max.connections.per.ip": "5"}}, given).refusals == []


def test_a_group_whose_timeout_was_not_found_is_named():
    fake = Fake()
    fake.sessions.append(GroupSessions(name="far", classic=True, members=1))
    plan = reviewed({"broker": {"group.max.session.timeout.ms": "50000"}}, fake=fake)
    assert "could not be found out: far." in plan.notes[0]


def test_the_throughput_profile_does_not_shrink_a_large_broker(tmp_path):
    profile = profile_settings.load(real.profile(tmp_path, "extends: throughput\n"))
    goal = resolve_sections(profile, HostShape(16, 64 << 30, 3, "4.4.0", "kraft"))
    maps = {"key": "vm.max_map_count", "before": "1048576", "after": goal["kernel"]["vm.max_map_count"]}

    def refusals(*accepted):
        plan = plan_node(facts(), goal, accepted)
        plan.changes.append(Change(section="kernel", source="kernel", how="live", **maps))
        Review(Fake(), options(accept_risky=list(accepted))).add_to(plan, facts())
        return plan.refusals

    files, heap, mapped = refusals()
    assert "90000 files are open" in files
    assert "heap from 24g to 6g does not fit what is in use. 9,216 MiB" in heap
    assert "300,000 memory maps" in mapped
    assert refusals("nofile", "heap", "vm.max_map_count") == []


@pytest.mark.parametrize(("kept", "needed"), [(21, 149), (4000, 6000)])
def test_a_smaller_heap_must_leave_room_over_what_is_kept(kept, needed):
    fake = Fake()
    fake.used["kept_heap"] = kept << 20
    tight, enough = (reviewed({"jvm": {"heap": str(mib << 20)}}, fake=fake) for mib in (needed - 1, needed))
    assert f"it needs {needed:,} MiB" in tight.refusals[0]
    assert enough.refusals == []


def test_without_controlled_shutdown_nothing_is_restarted():
    key, off = "controlled.shutdown.enable", facts(now={"controlled.shutdown.enable": "false"})
    restart = {"broker": {"queued.max.requests": "9"}}
    assert f"With {key}=false" in reviewed(restart, off).refusals[0]
    assert f"With {key}=false" in reviewed({"broker": {key: "false"}}).refusals[0]
    assert reviewed({"broker": {"message.max.bytes": "2000000"}}, off).refusals == []
    assert reviewed({"broker": {key: "true"}}, off, accept_risky=[key]).refusals == []


def test_a_restart_may_not_bring_in_somebodys_edit_that_loses_data():
    plan = reviewed({"broker": {"queued.max.requests": "9"}}, facts(text="log.retention.hours=1\n"))
    assert "earlier edit to the file. Changing log.retention.hours from 720 to 1" in plan.refusals[0]


def test_an_old_broker_that_would_forget_its_retention_takes_no_live_change():
    goal = {"broker": {"message.max.bytes": "2000000"}}
    assert "First set log.retention.ms=2592000000" in reviewed(goal, facts(version="3.6.2")).refusals[0]
    assert reviewed(goal, facts(version="3.9.2")).refusals == []


def test_an_active_agent_is_named_and_refused_unless_accepted():
    goal, given = {"broker": {"queued.max.requests": "9"}}, facts(config_agents=["puppet.service"])
    assert "(puppet.service)" in reviewed(goal, given).refusals[0]
    accepted = reviewed(goal, given, accept_config_management=True)
    assert (accepted.refusals, "(puppet.service)" in accepted.notes[0]) == ([], True)
    assert reviewed({}, given).refusals == []


def rolled_out(key, before, after, stage="changed", **more):
    change = Change(section="broker", key=key, before=before, source="file", after=after, how="live")
    progress = Progress(plan=NodePlan(node="b", changes=[change]), first_process="1", stage=stage)
    known = {"id": "1", "profile": "p", "digest": "d", "nodes": [BROKER], "pending": ["b"], "waves": []}
    return Record(progress={"b": progress}, **(known | more))


@pytest.mark.parametrize(
    ("key", "before", "after", "by_hand", "after_a_failed_gate"),
    [
        ("log.retention.ms", str(HOUR), "-1", True, True),
        ("log.retention.ms", str(16 * HOUR), "-1", True, False),  # older than all that is unread
        ("log.retention.ms", "-1", str(HOUR), False, False),
        ("min.insync.replicas", "1", "2", True, False),
        ("message.max.bytes", "10", "1000000", False, False),
    ],
)
def test_what_a_rollback_withholds(key, before, after, by_hand, after_a_failed_gate):
    changes, fake = review_back.losing(rolled_out(key, before, after), {}), Fake()

    def withheld(gate_failed, accepted=()):
        return key in review_back.withheld(changes, accepted, cost.Costs(lambda: fake), gate_failed)

    assert (withheld(False), withheld(True)) == (by_hand, after_a_failed_gate)
    assert (withheld(False, [key]), withheld(True, [key])) == (False, False)
    fake.down = True
    assert withheld(True) == (by_hand and key == "log.retention.ms")


@pytest.mark.parametrize(("text", "expected"), [("", []), ("log.retention.hours=1\n", [str(HOUR)])])
def test_an_older_journal_goes_back_by_the_synonym_in_the_file(text, expected):
    process = Process(config_path="/c", config_text=f"{text}log.retention.ms=86400000\n")
    changes = review_back.losing(rolled_out("log.retention.ms", None, "86400000"), {"b": process})
    assert [change.before for change in changes] == expected


@pytest.mark.parametrize(("kafka_answers", "state"), [(True, "undone"), (False, "going_back")])
def test_after_a_failed_gate_retention_goes_back_only_if_no_unread_record_goes(
    tmp_path, kafka_answers, state
):
    goal = {"log.retention.ms": "-1", "num.replica.fetchers": "2", "queued.max.requests": SLOW}
    site = Simulated(1, brokers=3, wanted=sections(broker=goal))
    site.kafka, site.processes = Fake(down=not kafka_answers), {}
    chosen = options(soak_seconds=10, warmup_seconds=0)
    job = run.Job([], None, real.LIMITS, chosen, tmp_path, tmp_path, lambda _: None)
    outcome = run._drive(job, site, site.survey().record("tuned", "digest", chosen), Engine.forward)
    (canary,) = outcome.record.progress
    live = site.settings(site.machines[canary].node)
    left = {key for key in ("log.retention.ms", "num.replica.fetchers") if live[key].value == goal[key]}
    assert (outcome.record.state, left) == (state, set() if kafka_answers else {"log.retention.ms"})
    assert outcome.message.count("add log.retention.ms to rollout_accept_risky") == len(left)
    assert str(next(tmp_path.glob("rollout-*/report.html"))) in outcome.message


@pytest.fixture
def playbook(tmp_path, monkeypatch):
    """Runs `rollout` or `rollback` on a journal, as far as the engine."""

    def play(record, back=False, check=False, **variables):
        fake, profile = Fake(), real.profile(tmp_path, "broker: {log.retention.ms: 5}\n")
        fake.recall, record.digest = lambda _: None, profile_settings.digest(profile_settings.load(profile))
        monkeypatch.setattr(run, "_open", lambda *_: contextlib.nullcontext(fake))
        monkeypatch.setattr(run, "_latest", lambda _: record)
        monkeypatch.setattr(run, "_drive", lambda *_: run.Outcome(True, "driven"))
        job = run.Job([], None, real.LIMITS, options(**variables), tmp_path, tmp_path, lambda _: None, check)
        return run.roll_back(job) if back else run.roll_out(job, profile)

    return play


@pytest.mark.parametrize("check", [False, True])
def test_a_rollback_that_can_lose_data_is_refused_up_front(playbook, check):
    record = rolled_out("log.retention.ms", str(HOUR), "-1", state="done")
    refused = playbook(record, back=True, check=check)
    assert (refused.failed, refused.changed, "audit (840)" in refused.message) == (True, False, True)
    assert not playbook(record, back=True, check=check, accept_risky=["log.retention.ms", "slip"]).failed
    record.failure = "The gate failed."
    assert not playbook(record, back=True, check=check).failed


def test_a_killed_rollout_does_not_resume_a_change_that_is_no_longer_accepted(playbook):
    midway = rolled_out("log.retention.ms", "-1", "5", stage="changing")
    last = Change(section="broker", key="min.insync.replicas", before="2", source="", after="1", how="live")
    at_the_end = rolled_out("num.io.threads", "1", "2", cluster_wide=[last])
    for record, key in ((midway, "log.retention.ms"), (at_the_end, last.key)):
        assert f"add {key} to rollout_accept_risky" in playbook(record).message
        assert playbook(record, accept_risky=[key]).message == "driven"


def test_an_accepted_key_that_is_no_key_is_named(playbook):
    with pytest.raises(InputError, match=r"has log.retension.ms, .* Did you mean log.retention.ms\?"):
        playbook(rolled_out("a", "1", "2"), accept_risky=["log.retension.ms"])
    assert risky.strangers(["jvm.heap", "forceSync", "listener.name.a.max.connections", "a.x"], ["a.x"]) == []
