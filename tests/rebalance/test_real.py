"""Rebalances on three real brokers with three disks each, under a checked load."""

import itertools
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from brokerlab.rebalance import plan_file, snapshot
from brokerlab.tools.java import java
from brokerlab.tools.kafka import libs
from tests.rebalance import load, real
from tests.support.foreign import install
from tests.support.kafka import LIGHT

pytestmark = [pytest.mark.hosts, pytest.mark.kafka, pytest.mark.slow]
SLOW = {"throttle": "5KB/s", "window": "4s", "quiet_load": "1MB/s"}
FAST = SLOW | {"throttle": "5MB/s"}
NUMBERS = itertools.count()


@pytest.fixture(scope="module", params=["kraft", "zookeeper"])
def cluster(request):
    with real.start(request.param) as started:
        yield started


@pytest.fixture
def topic(cluster, request):
    # Under ZooKeeper, a deleted topic's name stays taken for a while.
    name = f"{request.node.originalname.removeprefix('test_')[:24]}_{next(NUMBERS)}"
    yield name
    cluster.admin.delete_topics([name])


def own_throttles(cluster, topic):
    """Set some as a user might have, and return a function that says whether they are still just those."""
    admin, rate, listed = (
        cluster.admin,
        "leader.replication.throttled.rate",
        "follower.replication.throttled.replicas",
    )
    admin.alter_broker_configs(1, {rate: "87654321"})
    admin.alter_configs("TOPIC", topic, {listed: "0:2"})
    wanted = {("broker 1", rate): "87654321", (topic, listed): "0:2"}

    def as_they_were():
        return load.throttles(admin, [1, 2, 3], [topic]) == wanted

    load.until(as_they_were, "the user's throttles")
    return as_they_were


def assert_placed(cluster, topic, *where):
    wanted = [real.places(text) for text in where]
    load.until(lambda: load.held(cluster.admin, topic) == dict(enumerate(map(set, wanted))), f"{where}", 30)
    assert [each.replicas for each in cluster.admin.partitions([topic])] == [
        [b for b, _ in own] for own in wanted
    ]


def copying(cluster, topic, place):
    return lambda: any(place in own for own in load.held(cluster.admin, topic).values())


def test_the_hottest_mount_is_levelled(cluster, topic, tmp_path):
    rates = [120, 100, 80, 60, 50, 40, 30, 30, 20, 20, 10, 10]
    where = [
        "1a 2a",
        "1a 3a",
        "2a 1a",
        "1b 2b",
        "3a 1b",
        "2a 1c",
        "1c 3b",
        "2c 3a",
        "3c 1a",
        "2b 3b",
        "1b 2c",
        "3c 2a",
    ]
    real.arrange(cluster, topic, *where)
    as_they_were = own_throttles(cluster, topic)
    with real.skewed(cluster, topic, rates):
        before, devices_before = real.write_rates(cluster, topic)
        assert real.playbook(cluster, tmp_path).returncode == 0
        assert_placed(cluster, topic, *where)
        (file,) = tmp_path.glob("*/plan.yml")
        seen = snapshot.read(file.with_name("snapshot.json"))
        assert [each.write / 1000 for each in seen.by_topic[topic]] == pytest.approx(rates, rel=0.15)
        assert all(mount.traffic for mount in seen.mounts)
        assert [mount.zookeeper for mount in seen.mounts].count(True) == 3 * (cluster.mode == "zookeeper")
        assert {"directory", "broker"} <= {step.kind for step in plan_file.read(file).steps}

        assert (
            "can be applied"
            in real.playbook(cluster, tmp_path, "--check", apply=str(file), window="8s").stdout
        )
        assert_placed(cluster, topic, *where)
        done = real.playbook(cluster, tmp_path, apply=str(file))
        assert done.returncode == 0
        assert "predicted" in done.stdout
        after, devices_after = real.write_rates(cluster, topic)
    # No placement of whole partitions does better than an even spread.
    bound = sum(after) / len(after)
    assert max(after) <= 0.7 * max(before)
    assert max(devices_after) <= 0.7 * max(devices_before)
    assert max(after) <= 1.15 * bound
    assert as_they_were()


def test_a_killed_playbook_is_explained_cancelled_and_resumed(cluster, topic, tmp_path):
    real.arrange(cluster, topic, "1a 2a", "1a 2a")
    as_they_were = own_throttles(cluster, topic)
    file = real.plan(cluster, tmp_path, (topic, 0, "1a 2a", "1b 2a"), (topic, 1, "1a 2a", "3c 2a"))

    def kill_when(place):
        argv = [
            "ansible-playbook",
            "-i",
            cluster.hosts.inventory,
            *real.arguments(tmp_path, apply=file, **SLOW),
        ]
        with subprocess.Popen(argv, stdin=subprocess.DEVNULL) as playbook:
            try:
                load.until(copying(cluster, topic, place), f"a copy in {place}")
            finally:
                playbook.kill()
        assert not as_they_were()

    with real.skewed(cluster, topic, [10, 10], head_start=20_000):
        kill_when((1, real.DIRS["b"], "future"))
        told = real.playbook(cluster, tmp_path)
        assert told.returncode != 0
        assert f"a -future replica in 1:{real.DIRS['b']} has" in told.stdout
        assert real.playbook(cluster, tmp_path, cancel=True).returncode == 0
        assert_placed(cluster, topic, "1a 2a", "1a 2a")
        assert as_they_were()

        cluster.admin.move_to_dirs([((topic, 0), 1, real.DIRS["b"])])
        assert_placed(cluster, topic, "1b 2a", "1a 2a")
        kill_when((3, real.DIRS["c"]))
        said = []
        assert not real.play(cluster, tmp_path, said.append, apply=file, **FAST).failed
        print(*said, sep="\n")
        assert "is unfinished: its playbook was ended, or is still running. 1 of 2" in said[0]
        assert_placed(cluster, topic, "1b 2a", "3c 2a")
    assert as_they_were()


@pytest.mark.parametrize(
    ("goal", "place"), [("3b 2a", (3, "b")), ("1a 2c", (2, "c", "future"))], ids=["broker", "dir"]
)
def test_a_killed_broker_stops_it_until_the_next_run(cluster, topic, tmp_path, goal, place):
    real.arrange(cluster, topic, "1a 2a")
    as_they_were = own_throttles(cluster, topic)
    file = real.plan(cluster, tmp_path, (topic, 0, "1a 2a", goal))
    victim = cluster.hosts[f"bus{place[0]}"]
    with real.skewed(cluster, topic, [10], head_start=20_000), ThreadPoolExecutor(1) as pool:
        running = pool.submit(real.play, cluster, tmp_path, wait_seconds=30, apply=file, **SLOW)
        load.until(copying(cluster, topic, (place[0], real.DIRS[place[1]], *place[2:])), "the copy to begin")
        victim.sh(f"systemctl kill --signal=KILL {install.UNIT}; systemctl stop {install.UNIT}")
        try:
            stopped = running.result()
            told = real.play(cluster, tmp_path)
        finally:
            victim.sh(f"systemctl start {install.UNIT}")
        for outcome in (stopped, told):
            assert outcome.failed
            assert f"{victim.name} is down" in outcome.message
            assert f"still set on: broker {place[0]}" in outcome.message
        assert not real.play(cluster, tmp_path, wait_seconds=400, apply=file, **FAST).failed
        assert_placed(cluster, topic, goal)
    assert as_they_were()


def test_leader_changes_and_proposals(cluster, topic, tmp_path):
    real.arrange(cluster, topic, "1a 2a")
    added = [f"{broker}:{path}" for broker, path in real.places("3c 1b")]
    more = (
        f"more_partitions: [{{topic: {topic}, has: 1, add: [{added}]}}]\n"
        f"shorter_retention: [{{topic: {topic}, from: 7d, to: 1d}}]\n"
    )
    file = real.plan(cluster, tmp_path, (topic, 0, "1a 2a", "2a 1a"), more=more)
    assert not real.play(cluster, tmp_path, apply=file, **FAST).failed
    assert [each.leader for each in cluster.admin.partitions([topic])] == [2]
    assert cluster.admin.topic_configs(topic)["retention.ms"].value == "604800000"

    assert not real.play(
        cluster, tmp_path, apply=file, add_partitions=topic, shorten_retention=topic, **FAST
    ).failed
    assert_placed(cluster, topic, "2a 1a", "3c 1b")
    assert cluster.admin.topic_configs(topic)["retention.ms"].value == "86400000"

    file = real.plan(cluster, tmp_path, (topic, 0, "2b 1a", "2c 1a"))
    assert "Refused. Nothing was changed" in real.play(cluster, tmp_path, apply=file, **FAST).message


def test_kafkas_own_tool_takes_the_export(cluster, topic, tmp_path):
    real.arrange(cluster, topic, "1a 2a")
    real.plan(cluster, tmp_path, (topic, 0, "1a 2a", "3b 2c"))
    (tmp_path / "moves.json").write_text(plan_file.export(plan_file.read(tmp_path / "plan.yml")))
    tool = [
        "-cp",
        f"{libs(install.VERSIONS[cluster.mode])}/*",
        "org.apache.kafka.tools.reassign.ReassignPartitionsCommand",
    ]
    where = ["--bootstrap-server", cluster.bootstrap, "--command-config", cluster.client_properties]
    what = ["--execute", "--timeout", "120000", "--reassignment-json-file", tmp_path / "moves.json"]
    subprocess.run(cluster.hosts.command(java(), *LIGHT, *tool, *where, *what), check=True)
    assert_placed(cluster, topic, "3b 2c")


def test_a_lagging_group_is_seen_to_read_from_disk(cluster, topic, tmp_path):
    real.arrange(cluster, topic, "1b 2b")
    with real.skewed(cluster, topic, [10], head_start=60_000):
        # Either broker may lead.
        for file in (file for files in real.segments(cluster, topic).values() for file in files):
            with file.open("rb") as opened:
                os.fsync(opened.fileno())
                os.posix_fadvise(opened.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        with real.skewed(cluster, topic, [1000], head_start="lag"):
            outcome = real.play(cluster, tmp_path)
    assert "Reads from disk: The group late reads about" in outcome.message
    seen = snapshot.read(outcome.folder / "snapshot.json")
    (partition,), (group,) = seen.by_topic[topic], seen.readers
    assert 2e5 < group.read < 1.1e6
    assert partition.disk_read == pytest.approx(group.read, rel=0.3)
    # The broker also counts the cut-off batch at the end of each fetch, which is fetched again.
    assert 0.9 * group.read < partition.read < 2.5 * group.read
