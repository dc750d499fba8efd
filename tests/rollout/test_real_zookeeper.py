"""Rollouts on real brokers under ZooKeeper. They cost the least to run, so the long series are here."""

import pytest

from brokerlab.production.cluster import Cluster
from brokerlab.rollout import run
from brokerlab.rollout.live_target import LiveTarget
from tests.rollout import real
from tests.rollout.simulated import Killed
from tests.support.foreign import install

pytestmark = [pytest.mark.hosts, pytest.mark.kafka, pytest.mark.slow]
MODE = "zookeeper"


def _on_node(node, *_, **__):
    return node.name


def _stand(record):
    stages = [each.stage for each in record.progress.values()]
    return f"{record.state} {stages}, {sum(wave.closed for wave in record.waves)} waves closed"


# Every call that changes a host or Kafka, and what tells it from the others of its kind.
STEPS = {
    (LiveTarget, "save"): _stand,
    (LiveTarget, "stash"): _on_node,
    (LiveTarget, "put_kernel"): _on_node,
    (LiveTarget, "limit_open_files"): _on_node,
    (LiveTarget, "alter"): lambda node, values: f"{node.name} {values}",
    (LiveTarget, "put_files"): _on_node,
    (Cluster, "restart"): _on_node,
    (Cluster, "elect"): lambda partitions: f"bus{partitions[0].replicas[0]}",
    (Cluster, "end_restart"): _on_node,
}


def killed(spared, work, *args):
    """Kill `work` after its first step that is not in `spared`. Gives that step, or None at its end.

    Nothing catches Killed, so the hosts see what a kill shows them: their links close.
    """

    def fatal(name, original, describe):
        def call(self, *given, **named):
            original(self, *given, **named)
            if (step := f"{name} {describe(*given, **named)}") not in spared:
                raise Killed(step)

        return call

    with pytest.MonkeyPatch.context() as patch:
        for (owner, name), describe in STEPS.items():
            patch.setattr(owner, name, fatal(name, getattr(owner, name), describe))
        try:
            outcome = work(*args)
        except Killed as kill:
            print("Killed after", kill)
            return str(kill)
    assert not outcome.failed, outcome.message
    return None


def killed_at_each_new_step(work, *args):
    steps = []
    while step := killed(steps, work, *args):
        steps.append(step)
    return steps


def test_a_profile_rolls_out_and_back_with_zookeeper(cluster, one_agent, tmp_path):
    profile = real.profile(tmp_path, real.MIXED + "zookeeper: {snapCount: 54321}\n")
    waves = real.defaults()["rollout_waves"]
    original, starts = cluster.states(), cluster.starts()
    with real.unnoticed(cluster) as down:
        done = real.playbook(
            cluster, tmp_path, "rollout", lab_profile=profile, rollout_waves=waves, **real.SHORTER
        )
        assert done.returncode == 0
        real.assert_mixed_in_force(cluster)
        assert cluster.hosts["bus2"].path(install.ZOO_CONFIG).read_text().endswith("\nsnapCount=54321\n")
        assert not run.roll_out(real.job(cluster, tmp_path), profile).changed
        assert real.restarts_since(cluster, starts) == dict.fromkeys(starts, 1)
        assert run.roll_back(real.job(cluster, tmp_path)).record.state == "undone"
    assert cluster.states() == original
    assert down == starts.keys()


def test_a_harmless_profile_passes_the_gate_ten_times_in_ten(cluster, one_agent, tmp_path):
    profile = real.profile(tmp_path, "broker: {num.io.threads: 3, log.retention.ms: 86400000}\n")
    original, job, states = cluster.states(), real.job(cluster, tmp_path, **real.STRICT, **real.SHORTER), []
    with real.unnoticed(cluster):
        for _ in range(10):
            states.append(run.roll_out(job, profile).record.state)
            run.roll_back(job)
    assert states == ["done"] * 10
    assert cluster.states() == original


def test_killed_at_each_of_the_canarys_steps_it_rolls_back(cluster, one_agent, tmp_path):
    profile, job = (
        real.profile(tmp_path, real.MIXED),
        real.job(cluster, tmp_path, rollout_canary="bus2", **real.SHORTER),
    )
    original, steps = cluster.states(), []
    with real.unnoticed(cluster):
        while not steps or "1 waves closed" not in steps[-1]:
            steps.append(killed(steps, run.roll_out, job, profile))
            assert run.roll_back(job).record.state == "undone"
            assert cluster.states() == original, steps[-1]
    assert {step.split()[0] for step in steps} == {name for _, name in STEPS}
    print(f"{len(steps)} kills")


def test_killed_at_each_step_it_resumes_there_and_back(cluster, one_agent, tmp_path):
    profile, job = real.profile(tmp_path, real.MIXED), real.job(cluster, tmp_path, **real.SHORTER)
    original, starts = cluster.states(), cluster.starts()
    with real.unnoticed(cluster):
        there = killed_at_each_new_step(run.roll_out, job, profile)
        real.assert_mixed_in_force(cluster)
        assert list(real.restarts_since(cluster, starts).values()) == [1] * 3
        back = killed_at_each_new_step(run.roll_back, job)
    assert cluster.states() == original
    assert list(real.restarts_since(cluster, starts).values()) == [2] * 3
    assert {step.split()[0] for step in there} == {name for _, name in STEPS}
    assert (there[-1][:9], back[-1][:11]) == ("save done", "save undone")
    print(f"{len(there)} kills on the way there, and {len(back)} on the way back")
