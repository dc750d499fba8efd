"""Reading drills, and refusing those that a cluster cannot stage."""

import pytest

from brokerlab.drills import expectations, run, staging
from brokerlab.drills.load import chosen, load_drills, read
from brokerlab.drills.model import Account, Incident, Outcome
from brokerlab.errors import InputError
from brokerlab.inputs import document
from brokerlab.lab.cluster import Cluster, Hardware, Host
from brokerlab.lab.model import Lab
from brokerlab.suite.shape import Shape

KILL = "timeline: [kill: broker]\n"


def cases(text, scale=1.0):
    return read(document.parse(text, "mine.yml"), Shape(), scale)


def obstacle(case, disks=(1, 1, 1), kind="hosts", mode="kraft", voters=3, free=10**12):
    metadata = "kafka_controller" if mode == "kraft" else "zookeeper"
    hosts = [
        Host(
            name=f"b{at + 1}",
            groups=["kafka_broker", *[metadata] * (at < voters)],
            hardware=Hardware(machine_id="", cores=1, memory_bytes=1),
        )
        for at in range(len(disks))
    ]
    cluster = Cluster(name="", kind=kind, bootstrap="", brokers=len(hosts), metadata_mode=mode, hosts=hosts)
    return staging.obstacle(
        case, cluster, [staging.Node(*each, free) for each in zip(hosts, disks, strict=True)]
    )


def test_every_shipped_drill_can_be_staged_somewhere_and_bounds_corruption():
    shipped = load_drills(["all"], Shape())
    assert {case.drill for case in shipped} == set(document.shipped_names("drill"))
    for case in shipped:
        assert obstacle(case, disks=(2, 1, 1), mode="zookeeper") is None
        assert case.expect["corrupt"] == 0


def test_a_bare_timeline_is_a_whole_drill():
    [case] = cases(KILL)
    assert [step.action for step in case.timeline] == ["kill", "restore"]
    assert (case.title, case.expect) == ("mine", {"lost": 0, "corrupt": 0})
    assert (case.point.rate, case.point.consumers, case.point.replication_factor) == (10_000, 1, 3)
    assert (case.point.topic["retention.ms"], case.point.topic["min.insync.replicas"]) == ("-1", "2")


def test_cases_are_laid_over_the_drill_and_vary_as_a_sweep():
    text = """
workload: {rate: 2k, producer: {linger.ms: 20}}
timeline: [kill: broker]
expect: {duplicated: 0, producer_pause: 1min}
cases:
  - name: a
    vary: {producer.acks: [1, -1], replication_factor: [1, 3]}
    expect: {lost: any}
  - workload: {broker: {num.io.threads: 4}}
    timeline: [Stop: x]
"""
    *varied, last = cases(text.replace("Stop: x", "stop: [b1, Second Broker]"))
    assert [case.name for case in varied][::3] == [
        "a, acks=1, replication_factor=1",
        "a, acks=all, replication_factor=3",
    ]
    assert varied[0].point.producer == {"acks": "1", "linger.ms": "20", "enable.idempotence": "false"}
    assert varied[0].point.topic["min.insync.replicas"] == "1"
    assert varied[0].expect == {"corrupt": 0, "duplicated": 0, "producer_pause": 60}
    assert (last.timeline[0].targets, last.expect["lost"]) == (["b1", "second_broker"], 0)
    assert run.stages([last, *varied]) == [{}, {"broker": {"num.io.threads": "4"}}]


def test_scale_leaves_the_length_of_a_fault_alone():
    [case] = cases("timeline: [wait: 60s, kill: broker, wait: 60s, restore, wait: 10s]", 0.1)
    assert [step.seconds for step in case.timeline if step.action == "wait"] == [6, 60, 3]
    assert case.point.rate == 1000


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name: x", "timeline is missing"),
        ("timeline: [wait: 1s]", "has no fault"),
        ("timeline:\n- kil: broker", "mine.yml:2: timeline.kil: unknown key. Did you mean kill?"),
        ("timeline: [kill]", "kill needs a target"),
        ("timeline: [{kill: broker, wait: 5s}]", "a step is one action"),
        ("timeline: [{kill: broker, disk: only}]", "goes only with fail_disk or fill_disk"),
        ("timeline: [restore]", "nothing to restore"),
        ("timeline: [kill: b1, restore: b1]", "takes no target"),
        ("timeline: [kill: broker, replace_disk]", "needs a disk that has failed"),
        (KILL + "rate: 5", "Settings go under `workload`"),
        (KILL + "workload: {rate: max}", "steady load"),
        (KILL + "vary: {rate: [5, max]}", "steady load"),
        (KILL + "vary: {partitions: [{value: 1, with: {driver: wire}}]}", "has no meaning in a drill"),
        (KILL + "workload: {duration: 5s}", "mine.yml:2: workload.duration: has no meaning"),
        (KILL + "workload: {record_size: 27}", "workload.record_size: a checked record needs"),
        (KILL + "workload: {topic: {cleanup.policy: compact}}", "keeps every record"),
        (KILL + "workload: {producer: {ack: 1}}", "Did you mean acks?"),
        (KILL + "expect: {lots: 0}", "Did you mean lost?"),
        (KILL + "expect: {new_controller: 5s}", "needs a fault whose target is controller"),
        (KILL + "workload: {consumers: 0}", "Give 1 or more"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(InputError) as refusal:
        cases(text)
    assert message in str(refusal.value)


def test_drills_are_chosen_by_name_path_or_list():
    assert chosen("broker-kill, power-cut") == chosen(["broker-kill", "power-cut"])
    assert chosen("my, own.yml") == ["my, own.yml"]
    with pytest.raises(InputError, match="Did you mean broker-kill"):
        load_drills(["broker-kil"], Shape())


@pytest.mark.parametrize(
    ("steps", "cluster", "message"),
    [
        ("cut_off: broker", {"kind": "local"}, "mine.yml:1: cut_off needs root and firewall rules"),
        ("power_cut: all", {"disks": (1, 0, 1)}, "b2 keeps its data on the root disk"),
        ("fill_disk: broker", {"disks": (0, 0, 0)}, "Deploy with disks_devices"),
        ("{fail_disk: broker, disk: one_of_several}", {}, "two data disks or more"),
        ("{fail_disk: b1, disk: only}", {"disks": (2, 1, 1)}, "b1 has 2"),
        ("fail_disk: broker, replace_disk", {"voters": 1}, "1 of 1 controllers"),
        ("fail_disk: all, replace_disk", {}, "3 of 3 controllers"),
        ("fail_disk: [broker, second_broker], replace_disk", {}, "2 of 3 controllers"),
        ("kill: zookeeper_leader", {}, "has 0 ZooKeeper nodes"),
        ("kill: b11", {}, "Did you mean b1?"),
        ("kill: second_broker", {"disks": (1,)}, "needs two brokers"),
        ("kill: broker", {"free": 10**8}, "the disks have room for"),
    ],
)
def test_what_a_cluster_cannot_stage_is_refused_with_the_reason(steps, cluster, message):
    assert message in obstacle(cases(f"timeline: [{steps}]")[0], **cluster)


def test_only_all_passes_over_what_cannot_be_staged(tmp_path):
    places = dict.fromkeys(("workspace", "state_dir", "results_dir"), tmp_path)
    lab = Lab(name="x", kind="local", suite="", scale=1, profile="stock", keep=True, brokers=3, **places)
    assert run.check(lab, ["all"], Shape())
    with pytest.raises(InputError, match=r"network-cut\. .*cut_off needs root"):
        run.check(lab, ["broker-kill", "network-cut"], Shape())
    with pytest.raises(InputError, match="only on a cluster that the lab made"):
        run.check(lab.model_copy(update={"kind": "external"}), ["broker-kill"], Shape())


def test_an_event_that_never_came_breaks_its_bound():
    [case] = cases("timeline: [kill: controller]\nexpect: {new_leader: 9, new_controller: 9, full_isr: 9}")
    good = Incident(new_leader=9, new_controller=1, full_isr=2)
    outcome = Outcome(case=case, account=Account(sent=5, read=5), incidents=[good])
    assert dict(expectations.breaches(outcome)) == {}
    outcome.account.lost = 1
    outcome.incidents.append(Incident(leaderless=2, headless=True, full_isr=9.5))
    assert list(dict(expectations.breaches(outcome))) == ["lost", "new_leader", "new_controller", "full_isr"]
