"""Rollouts on real brokers that were set up by other means, under a checked load."""

import re
import shutil
import signal
import subprocess

import pytest

from brokerlab.errors import InputError
from brokerlab.production.cluster import Cluster
from brokerlab.production.hosts import Locked
from brokerlab.rollout import run
from brokerlab.rollout.live import LiveSite
from tests.rollout import real
from tests.rollout.simulated import Killed
from tests.support import foreign
from tests.support.foreign import install

pytestmark = [pytest.mark.hosts, pytest.mark.kafka, pytest.mark.slow]
BROKERS = ("bus1", "bus2", "bus3")


@pytest.fixture(scope="module")
def kraft():
    with foreign.start("kraft") as cluster:
        yield cluster


@pytest.fixture
def zookeeper():
    with foreign.start("zookeeper") as cluster:
        yield cluster


def assert_mixed_in_force(cluster):
    for name, state in cluster.states().items():
        text = "\n".join(state)
        for line in (
            "num.io.threads=7 DYNAMIC_BROKER_CONFIG",
            "log.retention.ms=86400000 DYNAMIC_BROKER_CONFIG",
            "queued.max.requests=321 STATIC_BROKER_CONFIG",
            "read_ahead_kb:1024",
            "4096\t262144\t8388608",
            "_JAVA_OPTIONS=-Xms320m -Xmx320m -XX:MaxTenuringThreshold=9",
        ):
            assert line in state, name
        assert re.search(r"open files\s+12000", text)
        assert "noatime" in text
        assert f"{install.CONFIG} acme acme 640" in text


def test_a_profile_rolls_out_and_back_with_sasl_and_tls(kraft, tmp_path):
    profile = real.profile(tmp_path, real.MIXED)
    original, starts = kraft.states(), kraft.starts()
    file = kraft.hosts["bus1"].path(install.CONFIG).read_bytes()
    with kraft.load() as load, kraft.outages() as outages:
        done = real.playbook(kraft, tmp_path, "rollout", lab_profile=profile)
        assert done.returncode == 0
        assert re.search(r"bus1 +broker: num.io.threads +2 +file +7 +live", done.stdout)
        assert re.search(r"bus1 +jvm: MaxHeapSize +300m +flags +320m +restart", done.stdout)
        assert_mixed_in_force(kraft)
        assert all(each.leader == each.replicas[0] for each in kraft.admin.partitions(["orders"]))
        assert kraft.hosts["bus1"].path(install.CONFIG).read_bytes() == file.replace(
            b"num.io.threads : 2", b"num.io.threads : 7"
        ) + (b"\r\nlog.retention.ms=86400000\r\nqueued.max.requests=321\r\n")

        assert not run.roll_out(real.job(kraft, tmp_path), profile).changed
        assert real.restarts_since(kraft, starts) == {f"{name}/{install.UNIT}": 1 for name in BROKERS}

        assert real.playbook(kraft, tmp_path, "rollback").returncode == 0
    assert kraft.states() == original
    real.assert_unnoticed(load, outages)
    assert len(outages) == 4, "the watcher saw each broker down"
    (report,) = tmp_path.glob("results/rollout-*/report.txt")
    assert "Restarts: 6." in report.read_text()
    kept = [*tmp_path.glob("results/*/*"), *kraft.hosts["bus1"].path("/var/lib").glob("brokerlab*/journal/*")]
    assert not any(install.PASSWORD in each.read_text() for each in kept)


def test_a_profile_rolls_out_and_back_with_zookeeper(zookeeper, tmp_path):
    profile = real.profile(tmp_path, real.MIXED + "zookeeper: {snapCount: 54321}\n")
    original, starts = zookeeper.states(), zookeeper.starts()
    with zookeeper.load() as load, zookeeper.outages() as outages:
        assert real.playbook(zookeeper, tmp_path, "rollout", lab_profile=profile).returncode == 0
        assert_mixed_in_force(zookeeper)
        assert zookeeper.hosts["bus2"].path(install.ZOO_CONFIG).read_text().endswith("\nsnapCount=54321\n")
        assert not run.roll_out(real.job(zookeeper, tmp_path), profile).changed
        assert real.restarts_since(zookeeper, starts) == dict.fromkeys(starts, 1)
        assert run.roll_back(real.job(zookeeper, tmp_path)).record.state == "undone"
    assert zookeeper.states() == original
    real.assert_unnoticed(load, outages)


def test_the_plan_changes_nothing_and_later_reports_drift(kraft, tmp_path):
    profile = real.profile(tmp_path, "broker: {num.io.threads: 3}\ndisk: {read_ahead_kb: 512}\n")
    kraft.admin.alter_broker_configs(2, {"num.io.threads": "4"})
    original, starts = kraft.states(), kraft.starts()
    plan = real.playbook(kraft, tmp_path, "rollout", "--check", "--diff", lab_profile=profile)
    assert plan.returncode == 0
    assert re.search(r"bus2 +broker: num.io.threads +4 +dynamic; the file has 2 +3 +live", plan.stdout)
    assert "+broker: num.io.threads = 3" in plan.stdout
    assert kraft.states() == original

    with kraft.load():
        assert run.roll_out(real.job(kraft, tmp_path), profile).record.state == "done"
    kraft.admin.alter_broker_configs(3, {"num.io.threads": "5"})
    said = []
    assert run.roll_out(real.job(kraft, tmp_path, check=True, say=said.append), profile).changed
    assert re.search(
        r"Drift from the profile tuned.*\n.*\n +bus3 +broker: num.io.threads +5 .*\nNodes", said[-1]
    )

    run.roll_back(real.job(kraft, tmp_path))
    assert (kraft.states(), kraft.starts()) == (original, starts)
    kraft.admin.alter_broker_configs(2, {"num.io.threads": None})


def test_what_can_be_known_beforehand_is_refused_beforehand(kraft, tmp_path):
    original = kraft.states()
    kraft.admin.create_topics(["lonely"], 3, 1)
    text = "jvm: {NoSuchFlag: 1}\nallow_keys: [NoSuchFlag]\nkernel: {vm.swappiness: 7}\n"
    try:
        outcome = run.roll_out(real.job(kraft, tmp_path), real.profile(tmp_path, text))
    finally:
        kraft.admin.delete_topics(["lonely"])
    assert outcome.failed
    assert "Unrecognized VM option 'NoSuchFlag=1'" in outcome.message
    assert "vm.swappiness" in outcome.message
    assert "lonely (replicas 1, min.insync.replicas 2)" in outcome.message

    quiet = run.roll_out(real.job(kraft, tmp_path), real.profile(tmp_path, real.MIXED))
    assert quiet.failed
    assert "too little traffic" in quiet.message
    job = real.job(kraft, tmp_path)
    job.hosts[1].units = {"broker": "kafka"}
    with pytest.raises(InputError, match=f"bus2: systemd has no unit kafka.service.* {install.UNIT}.service"):
        run.roll_out(job, real.profile(tmp_path, real.MIXED))
    assert kraft.states() == original


@pytest.mark.parametrize(
    ("broker", "reason"),
    [
        ("replica.fetch.wait.max.ms: 90000", "does not stay up"),
        ("replica.fetch.min.bytes: 1000000", "produce time with replication rose"),
    ],
    ids=["cannot start", "much slower"],
)
def test_a_bad_profile_stops_at_the_canary_and_is_undone(kraft, tmp_path, broker, reason):
    profile = real.profile(tmp_path, f"broker: {{num.io.threads: 7, {broker}}}\n")
    original, starts = kraft.states(), kraft.starts()
    written = {name: kraft.hosts[name].path(install.CONFIG).stat().st_mtime_ns for name in BROKERS}
    with kraft.load() as load, kraft.outages() as outages:
        outcome = run.roll_out(real.job(kraft, tmp_path), profile)
    assert (outcome.failed, outcome.record.state) == (True, "undone")
    assert reason in outcome.message
    (canary,) = outcome.record.progress
    assert list(real.restarts_since(kraft, starts)) == [f"{canary}/{install.UNIT}"]
    assert [n for n in BROKERS if kraft.hosts[n].path(install.CONFIG).stat().st_mtime_ns != written[n]] == [
        canary
    ]
    assert kraft.states() == original
    real.assert_unnoticed(load, outages)


def test_a_harmless_profile_passes_the_gate_ten_times_in_ten(kraft, tmp_path):
    floor = real.defaults()["rollout_latency_floor_ms"]
    states = []
    with kraft.load() as load, kraft.outages() as outages:
        for number in range(10):
            text = f"broker: {{num.io.threads: {3 + number % 2}, log.retention.ms: {10**9 + number}}}"
            job = real.job(kraft, tmp_path, rollout_latency_floor_ms=floor)
            states.append(run.roll_out(job, real.profile(tmp_path, text)).record.state)
    assert states == ["done"] * 10
    real.assert_unnoticed(load, outages)


def test_with_another_broker_down_it_refuses_and_names_the_partitions(kraft, tmp_path):
    starts = kraft.starts()
    kraft.hosts["bus1"].sh(f"systemctl stop {install.UNIT}")
    try:
        done = real.playbook(kraft, tmp_path, "rollout", lab_profile=real.profile(tmp_path, real.MIXED))
        assert kraft.starts() == starts
    finally:
        kraft.hosts["bus1"].sh(f"systemctl start {install.UNIT}")
        kraft.wait_until_well()
    assert done.returncode != 0
    said = " ".join(done.stdout.split())
    assert "bus1 is down" in said
    assert set(re.findall(r"orders-\d", said.partition("under min.insync.replicas:")[2])) == {
        f"orders-{n}" for n in range(6)
    }


STEPS = [
    (LiveSite, "save"),
    (LiveSite, "put_kernel"),
    (LiveSite, "limit_open_files"),
    (LiveSite, "alter"),
    (LiveSite, "put_files"),
    (Cluster, "restart"),
    (Cluster, "elect"),
    (Cluster, "end_restart"),
]


def killed_after(step, work, *args):
    """Nothing catches Killed, so the hosts see what a kill shows them: their links close."""
    owner, name = step
    original = getattr(owner, name)

    def fatal(*given, **named):
        original(*given, **named)
        raise Killed

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, name, fatal)
        with pytest.raises(Killed):
            work(*args)


def test_killed_after_each_kind_of_step_it_resumes_there_and_back(kraft, tmp_path):
    profile, job = real.profile(tmp_path, real.MIXED), real.job(kraft, tmp_path)
    original, starts = kraft.states(), kraft.starts()
    with kraft.load() as load, kraft.outages() as outages:
        for step in STEPS:
            killed_after(step, run.roll_out, job, profile)
        assert run.roll_out(job, profile).record.state == "done"
        assert_mixed_in_force(kraft)
        assert set(real.restarts_since(kraft, starts).values()) == {1}

        for index in (0, 1, 4, 3, 5, 6, 2):
            killed_after(STEPS[index], run.roll_back, job)
        assert run.roll_back(job).record.state == "undone"
    assert kraft.states() == original
    assert set(real.restarts_since(kraft, starts).values()) == {2}
    real.assert_unnoticed(load, outages)


def test_killed_after_each_kind_of_step_it_rolls_back(kraft, tmp_path):
    profile, job = real.profile(tmp_path, real.MIXED), real.job(kraft, tmp_path)
    original = kraft.states()
    with kraft.load() as load, kraft.outages() as outages:
        for step in STEPS:
            killed_after(step, run.roll_out, job, profile)
            assert run.roll_back(job).record.state == "undone"
            assert kraft.states() == original, step
    real.assert_unnoticed(load, outages)


def test_the_lock_holds_until_the_playbook_is_killed_and_another_machine_then_goes_back(kraft, tmp_path):
    profile = real.profile(tmp_path, real.MIXED)
    original = kraft.states()
    elsewhere = tmp_path / "another machine"
    elsewhere.mkdir()
    argv = [
        "ansible-playbook",
        "brokerlab.kafka.rollout",
        "-i",
        shutil.copy(kraft.hosts.inventory, elsewhere),
    ]
    argv += real.arguments(elsewhere, lab_profile=profile, rollout_warmup_seconds=120)
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with (
        kraft.load() as load,
        kraft.outages() as outages,
        subprocess.Popen(argv, text=True, **streams) as first,
    ):
        try:
            assert any(": restarting" in line for line in first.stdout)
            with pytest.raises(Locked, match="locked by a rollout that"):
                run.roll_out(real.job(kraft, tmp_path), profile)
        finally:
            first.send_signal(signal.SIGKILL)
            first.wait()
        shutil.rmtree(elsewhere)
        assert run.roll_back(real.job(kraft, tmp_path)).record.state == "undone"
    assert kraft.states() == original
    real.assert_unnoticed(load, outages)


def test_min_isr_goes_cluster_wide_under_eligible_leader_replicas(kraft, tmp_path):
    original, said = kraft.states(), []
    with kraft.load():
        job = real.job(kraft, tmp_path, say=said.append)
        assert (
            run.roll_out(job, real.profile(tmp_path, "broker: {min.insync.replicas: 1}")).record.state
            == "done"
        )
    assert "cannot be set for one broker, nor removed" in said[0]
    assert "min.insync.replicas=1 DYNAMIC_DEFAULT_BROKER_CONFIG" in kraft.state("bus3")
    run.roll_back(job)
    assert kraft.states() == original
