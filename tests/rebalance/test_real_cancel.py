"""What becomes of retention when a directory move is cancelled on real brokers, under Kafka's own load."""

import time

import pytest

from tests.rebalance import load, real
from tests.rebalance.simulated import Killed
from tests.support.foreign import install, verifiable

pytestmark = [pytest.mark.hosts, pytest.mark.kafka, pytest.mark.slow]
TOPIC, HELD, KEPT = "clicks", 10_000_000, 3_000_000
# The other tests' brokers have no log cleaner, and so never pause retention.
CLEANING = (
    "log.cleaner.enable=true\nlog.cleaner.dedupe.buffer.size=4194304\n"
    "log.retention.check.interval.ms=1000\nlog.initial.task.delay.ms=1000\n"
)


@pytest.fixture
def loaded(request):
    """Two partitions of 10 MB in broker 1's first directory, which the load goes on writing."""
    with real.start(request.param, extra=CLEANING) as cluster:
        settings = {"min.insync.replicas": "1", "segment.bytes": str(1 << 20)}
        load.arrange(cluster.admin, TOPIC, [real.places("1a 2a")] * 2, settings)
        with real.skewed(cluster, TOPIC, [10, 10], head_start=HELD // 1000):
            time.sleep(2)
        with verifiable.load(cluster, TOPIC, rate=1200) as running:
            yield cluster
        assert (running.result["failed"], running.result["lost"]) == (0, 0)
        assert running.result["per_second"] >= 1000


def sizes(cluster):
    """By (partition, broker), from the segment files themselves."""
    found = {}
    for (host, _), files in real.segments(cluster, TOPIC).items():
        for file in files:
            key = (int(file.parent.name.rpartition("-")[2]), int(host[-1]))
            found[key] = found.get(key, 0) + (file.stat().st_size if file.exists() else 0)
    return found


def shrunk(cluster):
    return {key for key, size in sizes(cluster).items() if size < HELD / 2}


def cancel_a_move(cluster, folder, partition, throttle, **values):
    def die_once_it_copies(line):
        print(line)
        if "moving, with" in line:
            raise Killed

    file = real.plan(cluster, folder, (TOPIC, partition, "1a 2a", "1b 2a"))
    with pytest.raises(Killed):
        real.play(
            cluster,
            folder,
            die_once_it_copies,
            apply=file,
            window="2s",
            quiet_load="1MB/s",
            throttle=throttle,
        )
    assert (1, real.DIRS["b"], "future") in load.held(cluster.admin, TOPIC)[partition]
    said = []
    outcome = real.play(cluster, folder, said.append, cancel=True, **values)
    print(*said, sep="\n")
    assert not outcome.failed
    assert load.throttles(cluster.admin, [1, 2, 3], [TOPIC]) == {}
    return "\n".join([*said, outcome.message])


def shorten_retention(cluster):
    assert not shrunk(cluster)
    cluster.admin.alter_configs("TOPIC", TOPIC, {"retention.bytes": str(KEPT)})


@pytest.mark.parametrize("loaded", ["zookeeper"], indirect=True)
def test_before_4_2_a_move_is_finished_or_its_broker_is_named(loaded, tmp_path):
    told = cancel_a_move(loaded, tmp_path, 0, "300KB/s")
    assert f"Letting these directory moves finish: {TOPIC}-0" in told
    assert "Restart broker" not in told
    told = cancel_a_move(loaded, tmp_path, 1, "5KB/s", abort_directory_moves=True)
    assert f"Restart broker 1 ({install.UNIT}.service on bus1)" in told
    assert f"paused there for {TOPIC}-1," in told
    assert load.held(loaded.admin, TOPIC) == {0: set(real.places("1b 2a")), 1: set(real.places("1a 2a"))}

    shorten_retention(loaded)
    others = {(0, 1), (0, 2), (1, 2)}
    load.until(lambda: shrunk(loaded) >= others, "retention on the other replicas", 60)
    assert "Restart broker 1" in real.play(loaded, tmp_path, cancel=True).message
    time.sleep(10)
    print("before the restart:", sizes(loaded))
    assert shrunk(loaded) == others

    loaded.hosts["bus1"].sh(f"systemctl restart {install.UNIT}")
    load.until(lambda: (1, 1) in shrunk(loaded), "retention after the restart", 120)
    print("after the restart:", sizes(loaded))
    assert "Restart broker" not in real.play(loaded, tmp_path, cancel=True).message


@pytest.mark.parametrize("loaded", ["kraft"], indirect=True)
def test_since_4_2_a_move_is_cancelled_at_once_and_retention_works(loaded, tmp_path):
    told = cancel_a_move(loaded, tmp_path, 0, "5KB/s")
    assert "Letting" not in told
    assert "Restart broker" not in told
    assert load.held(loaded.admin, TOPIC)[0] == set(real.places("1a 2a"))
    shorten_retention(loaded)
    load.until(lambda: len(shrunk(loaded)) == 4, "retention on every replica", 60)
    print(sizes(loaded))
