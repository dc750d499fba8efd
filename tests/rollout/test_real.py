"""Rollouts on real KRaft brokers that were set up by other means, under a checked load."""

import contextlib
import re
import shutil
import subprocess

import pytest

from brokerlab.errors import InputError
from brokerlab.production.hosts import Locked
from brokerlab.rollout import run
from tests.rollout import real
from tests.rollout.real import BROKERS
from tests.support.foreign import install
from tests.support.shell import wait_until

pytestmark = [pytest.mark.hosts, pytest.mark.kafka, pytest.mark.slow]
MODE = "kraft"


def set_threads(cluster, broker, value):
    def taken():
        setting = cluster.admin.broker_configs(broker)["num.io.threads"]
        return setting.by_source.get("DYNAMIC_BROKER_CONFIG") == value

    cluster.admin.alter_broker_configs(broker, {"num.io.threads": value})
    wait_until(taken, 60, "the broker to take the value")


def leavings(cluster):
    script = "find /var/lib/brokerlab* /run/brokerlab* /tmp/brokerlab* -printf '%p %T@\\n' 2>&1 || true"
    return [guest.sh(script) for guest in cluster.hosts]


@contextlib.contextmanager
def on_another_machine_until_a_restart(cluster, folder, profile):
    """A playbook that has begun a restart. It ends by SIGKILL, and all its files go with it."""
    elsewhere = folder / "another machine"
    elsewhere.mkdir()
    inventory = shutil.copy(cluster.hosts.inventory, elsewhere)
    argv = ["ansible-playbook", "brokerlab.kafka.rollout", "-i", inventory]
    argv += real.arguments(elsewhere, lab_profile=profile, rollout_warmup_seconds=600, **real.SHORTER)
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(argv, text=True, **streams) as playbook:
        try:
            assert any(": restarting" in line for line in playbook.stdout)
            yield
        finally:
            playbook.kill()
    shutil.rmtree(elsewhere)


def test_the_runbook_goes_from_a_lab_run_to_a_rollout_and_back_with_sasl_and_tls(cluster, tmp_path):
    recommended = real.recommended_by_a_lab_run(tmp_path)
    profile = real.profile(tmp_path, f"extends: {recommended}\n{real.MIXED}")
    original, starts, left = cluster.states(), cluster.starts(), leavings(cluster)
    file = cluster.hosts["bus1"].path(install.CONFIG).read_bytes()

    def play(name, *flags, **variables):
        done = real.playbook(
            cluster, tmp_path, name, *flags, lab_profile=profile, **real.SHORTER, **variables
        )
        assert done.returncode == 0
        return done.stdout

    plan = play("rollout", "--check", "--diff")
    assert re.search(r"bus1 +broker: num.io.threads +2 +file +7 +live", plan)
    assert re.search(r"bus2 +broker: socket.request.max.bytes +104857600 +default +50000000 +restart", plan)
    assert re.search(r"bus3 +jvm: MaxHeapSize +300m +flags +320m +restart", plan)
    assert "+broker: num.io.threads = 7" in plan
    assert (cluster.states(), leavings(cluster)) == (original, left)

    with real.unnoticed(cluster) as down:
        assert "is paused for approval" in play("rollout", rollout_pause=True)
        assert len(real.restarts_since(cluster, starts)) == 1
        with on_another_machine_until_a_restart(cluster, tmp_path, profile), pytest.raises(Locked) as locked:
            run.roll_out(real.job(cluster, tmp_path), profile)
        assert "locked by a rollout that" in str(locked.value)
        assert "is done" in play("rollout", rollout_pause=True)
        real.assert_mixed_in_force(cluster)
        assert cluster.hosts["bus1"].path(install.CONFIG).read_bytes() == (
            file.replace(b"num.io.threads : 2", b"num.io.threads : 7")
            + b"\r\nsocket.request.max.bytes=50000000"
            + b"\r\nlog.retention.ms=86400000\r\nqueued.max.requests=321\r\n"
        )
        tuned = cluster.states()
        assert "changed=1" not in play("rollout")
        assert cluster.states() == tuned
        assert real.restarts_since(cluster, starts) == {f"{name}/{install.UNIT}": 1 for name in BROKERS}

        set_threads(cluster, 3, "5")
        here = {
            "production_admin_host": "localhost",
            "production_client_properties": str(cluster.client_properties),
        }
        drift = play("rollout", "--check", "--diff", **here)
        assert re.search(r"Drift from the profile.*\n.*\n +bus3 +broker: num.io.threads +5 .*\nNodes", drift)
        assert "changed=1" in drift

        assert "was rolled back" in play("rollback")
    assert cluster.states() == original
    assert len(down) == 3
    (report,) = tmp_path.glob("results/rollout-*/report.txt")
    assert "Restarts: 6." in report.read_text()
    kept = [*report.parent.iterdir(), *cluster.hosts["bus1"].path("/var/lib").glob("brokerlab*/journal/*")]
    assert not any(install.PASSWORD in each.read_text() for each in kept)


def test_live_settings_restart_nothing_and_a_brokers_own_value_comes_back(cluster, one_agent, tmp_path):
    text = "broker: {num.io.threads: 3, min.insync.replicas: 1}\ndisk: {read_ahead_kb: 512}\n"
    set_threads(cluster, 2, "4")
    original, starts, said = cluster.states(), cluster.starts(), []
    with real.unnoticed(cluster):
        job = real.job(cluster, tmp_path, say=said.append, rollout_accept_risky=["min.insync.replicas"])
        outcome = run.roll_out(job, real.profile(tmp_path, text))
        assert outcome.record.state == "done"
        assert re.search(r"bus2 +broker: num.io.threads +4 +dynamic; the file has 2 +3 +live", said[0])
        assert "cannot be set for one broker, nor removed" in said[0]
        assert "min.insync.replicas=1 DYNAMIC_DEFAULT_BROKER_CONFIG" in cluster.state("bus3")

        tuned = cluster.states()
        plan = real.playbook(cluster, tmp_path, "rollback", "--check", "--diff")
        assert re.search(r"bus2 +broker: num.io.threads +3 +4 +live", plan.stdout)
        assert cluster.states() == tuned
        run.roll_back(real.job(cluster, tmp_path))
    assert (cluster.states(), cluster.starts()) == (original, starts)
    set_threads(cluster, 2, None)


def test_what_can_be_known_beforehand_is_refused_beforehand(cluster, tmp_path):
    original = cluster.states()
    cluster.admin.create_topics(["lonely"], 3, 1)
    text = "jvm: {NoSuchFlag: 1}\nallow_keys: [NoSuchFlag]\nkernel: {vm.swappiness: 7}\n"
    try:
        outcome = run.roll_out(real.job(cluster, tmp_path), real.profile(tmp_path, text))
    finally:
        cluster.admin.delete_topics(["lonely"])
    assert outcome.failed
    assert "Unrecognized VM option 'NoSuchFlag=1'" in outcome.message
    assert "vm.swappiness" in outcome.message
    assert "lonely (replicas 1, min.insync.replicas 2)" in outcome.message

    login = cluster.client_properties.read_text().replace(str(cluster.hosts.folder), "conf")
    cluster.hosts["bus2"].path("/root/admin.properties").write_text(login)
    own = {"production_admin_host": "bus2", "production_client_properties": "/root/admin.properties"}
    quiet = run.roll_out(
        real.job(cluster, tmp_path, **own, **real.SHORTER), real.profile(tmp_path, real.MIXED)
    )
    assert quiet.failed
    assert "too little traffic" in quiet.message
    job = real.job(cluster, tmp_path)
    job.hosts[1].units = {"broker": "kafka"}
    with pytest.raises(InputError, match=f"bus2: systemd has no unit kafka.service.* {install.UNIT}.service"):
        run.roll_out(job, real.profile(tmp_path, real.MIXED))
    assert cluster.states() == original


@pytest.mark.parametrize(
    ("broker", "reason"),
    [
        ("replica.fetch.wait.max.ms: 90000", "does not stay up"),
        ("replica.fetch.min.bytes: 1000000", "produce time with replication rose"),
    ],
    ids=["cannot_start", "much_slower"],
)
def test_a_bad_profile_stops_at_the_canary_and_is_undone(cluster, one_agent, tmp_path, broker, reason):
    def written():
        return {name: cluster.hosts[name].path(install.CONFIG).stat().st_ctime_ns for name in BROKERS}

    live = "log.retention.ms: 86400000, num.io.threads: 7, background.threads: 5"
    profile = real.profile(tmp_path, f"broker: {{{live}, {broker}}}\n")
    original, starts, times = cluster.states(), cluster.starts(), written()
    with real.unnoticed(cluster):
        outcome = run.roll_out(real.job(cluster, tmp_path, **real.STRICT, **real.SHORTER), profile)
    assert (outcome.failed, outcome.record.state) == (True, "undone")
    assert reason in outcome.message
    (canary,) = outcome.record.progress
    assert list(real.restarts_since(cluster, starts)) == [f"{canary}/{install.UNIT}"]
    assert [name for name, time in written().items() if time != times[name]] == [canary]
    assert cluster.states() == original


def test_a_profile_that_refuses_writes_stops_at_the_canary_and_is_undone(cluster, one_agent, tmp_path):
    original, profile = cluster.states(), real.profile(tmp_path, "broker: {message.max.bytes: 20}\n")
    with cluster.load(real.RATE) as load:
        job = real.job(cluster, tmp_path, **real.STRICT, rollout_accept_risky=["message.max.bytes"])
        outcome = run.roll_out(job, profile)
    (canary,) = outcome.record.progress
    assert outcome.record.state == "undone"
    assert f"{canary}: failed requests rose" in outcome.message
    assert load.result["failed"] > 0
    assert cluster.states() == original


def test_with_another_broker_down_it_refuses_and_names_the_partitions(cluster, one_agent, tmp_path):
    live = real.profile(tmp_path, "broker: {num.io.threads: 3}\n", "live")
    job = real.job(cluster, tmp_path, rollout_pause=True, rollout_canary="bus2", production_wait_seconds=10)
    original, starts = cluster.states(), cluster.starts()
    with real.unnoticed(cluster):
        assert run.roll_out(job, live).record.state == "paused"
        cluster.hosts["bus1"].sh(f"systemctl stop {install.UNIT}")
        try:
            resumed = run.roll_out(job, live)
            assert run.roll_back(job).record.state == "undone"
            fresh = real.playbook(
                cluster, tmp_path, "rollout", lab_profile=real.profile(tmp_path, real.MIXED)
            )
            assert cluster.starts() == starts
        finally:
            cluster.hosts["bus1"].sh(f"systemctl start {install.UNIT}")
            cluster.wait_until_well()
            one_agent.elect(cluster.admin.partitions(["orders"]))
    assert (resumed.failed, list(resumed.record.progress)) == (True, ["bus2"])
    assert fresh.returncode != 0
    partitions = {f"orders-{n}" for n in range(6)}
    for said, lead in ((resumed.message, "out of sync:"), (fresh.stdout, "under min.insync.replicas:")):
        assert "bus1 is down" in said
        assert set(re.findall(r"orders-\d", said.partition(lead)[2])) == partitions
    assert cluster.states() == original
