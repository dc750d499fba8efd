"""However a run ends, it says why, keeps its finished trials and leaves nothing running."""

import signal
import subprocess

import pytest

from tests.support.job import Job, assert_nothing_runs, local_inventory, process_of, processes, write_suite
from tests.support.needs import need_root

pytestmark = pytest.mark.kafka

FIRST_TRIAL_DONE = r"trial 1 of \d+.* MB/s"
SLOW_PRODUCER = {"linger.ms": 400, "batch.size": "256KiB"}


def assert_kept_and_clean(job, status):
    assert job.run.read().status == status
    assert [trial for trial in job.run.trials() if trial.status == "ok"]
    assert len((job.run.path / "summary.csv").read_text().splitlines()) > 1
    assert list(job.run.logs.glob("broker1/**/*.log"))
    assert "Traceback" not in job.output
    assert_nothing_runs(job.workspace)


def test_a_bad_suite_is_refused_before_anything_starts(workspace):
    (workspace / "bad.yml").write_text("name: bad\nbase:\n  partitons: 3\n")
    job = Job(workspace, "full_benchmark", local_inventory(workspace), lab_suite="bad.yml").finish(2)
    assert all(part in job.output for part in ("bad.yml:3", "partitons", "partitions"))
    assert not (workspace / "results").exists()
    assert not list(workspace.glob(".brokerlab/local/hosts"))
    assert processes(workspace) == []


@pytest.mark.parametrize(
    ("main_class", "message"),
    [("kafka.Kafka", "The broker on broker1 has died"), ("brokerlab.agent.Main", "agent on load1")],
    ids=["broker", "agent"],
)
def test_a_death_ends_the_run(workspace, main_class, message):
    inventory = local_inventory(workspace, lab_suite=str(write_suite(workspace, repeats=10)))
    job = Job(workspace, "full_benchmark", inventory)
    job.wait_for(FIRST_TRIAL_DONE)
    process_of(workspace, main_class).kill()
    job.finish(2)
    assert message in job.run.read().reason
    assert message in job.output
    assert_kept_and_clean(job, "failed")


def test_ctrl_c_and_a_second_run_beside_it(workspace):
    inventory = local_inventory(workspace)
    stopped = Job(
        workspace, "full_benchmark", inventory, lab_suite=write_suite(workspace, name="long", repeats=100)
    )
    beside = Job(
        workspace, "full_benchmark", inventory, lab_suite=write_suite(workspace, name="short", repeats=12)
    )
    for job in (stopped, beside):
        job.wait_for(FIRST_TRIAL_DONE)
    stopped.interrupt()
    beside.finish()

    assert "interrupted" in stopped.output
    assert_kept_and_clean(stopped, "interrupted")
    assert [trial.status for trial in beside.run.trials()] == ["ok"] * 12
    assert beside.run.read().cluster.bootstrap != stopped.run.read().cluster.bootstrap


@pytest.mark.slow
def test_after_kill_9_a_resumed_run_has_each_trial_once(workspace):
    sweep = {"name": "acks", "vary": {"producer.acks": [1, "all"]}}
    inventory = local_inventory(workspace, lab_suite=str(write_suite(workspace, sweep, repeats=3)))
    killed = Job(workspace, "full_benchmark", inventory)
    killed.wait_for(FIRST_TRIAL_DONE)
    killed.process.kill()
    killed.finish(-signal.SIGKILL).wait_for("Report: ")
    assert_kept_and_clean(killed, "interrupted")
    folder = killed.run
    before = list(folder.trials())
    assert 0 < len(before) < 6

    other = write_suite(workspace, sweep, name="other", repeats=3, record_size=99)
    refused = Job(workspace, "full_benchmark", inventory, lab_resume=folder.path, lab_suite=other).finish(2)
    assert "the suite has changed" in refused.output

    Job(workspace, "full_benchmark", inventory, lab_resume=folder.path).finish()
    after = list(folder.trials())
    assert after[: len(before)] == before
    assert [(trial.point, trial.repeat) for trial in after] == folder.read().stages[0].trials
    assert len(after) == 6
    assert folder.read().status == "complete"


def test_a_run_stopped_before_its_baselines_takes_them_when_resumed_and_judges_its_bound(workspace):
    suite = write_suite(workspace, consumers=1, slo={"p99": "50ms"}, duration="2s", producer=SLOW_PRODUCER)
    inventory = local_inventory(workspace, lab_suite=str(suite), baseline_tools=["dd"])
    stopped = Job(workspace, "full_benchmark", inventory)
    stopped.wait_for("Deploy and tune")
    stopped.interrupt()
    assert_nothing_runs(workspace)
    assert stopped.run.read().baselines == []

    resumed = Job(workspace, "full_benchmark", inventory, lab_resume=stopped.run.path).finish()
    assert [row.tool for row in resumed.run.read().baselines if row.value] == ["dd", "dd"]
    assert "not settled" in resumed.output
    checked = subprocess.run(["brokerlab", "check", resumed.run.path], capture_output=True, text=True)
    assert checked.returncode == 1, checked.stdout


@pytest.fixture
def small_disk(workspace):
    need_root()
    state = workspace / ".brokerlab"
    state.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", state], check=True)
    yield
    subprocess.run(["umount", "--lazy", state], check=True)


@pytest.mark.hosts
@pytest.mark.usefixtures("small_disk")
def test_a_trial_that_would_fill_the_disk_fails_and_the_rest_run(workspace):
    # 250 MB each on a disk of 200. The second is left to get the lab's own retention.
    heavy = {"record_size": "10kB", "rate": 1250, "duration": "20s"}
    suite = write_suite(
        workspace,
        {"name": "unbounded", "fixed": heavy, "vary": {"topic.retention.bytes": [-1]}},
        {"name": "bounded", "fixed": heavy, "vary": {"producer.acks": [1]}},
    )
    job = Job(workspace, "full_benchmark", local_inventory(workspace), lab_suite=suite).finish(2)
    trials = {trial.point.partition("/")[0]: trial for trial in job.run.trials()}
    assert trials["unbounded"].status == "failed"
    assert "Stopped before the disk filled" in trials["unbounded"].reason
    assert trials["bounded"].measurement.errors == 0
    assert int(trials["bounded"].measurement.settings["topic"]["retention.bytes"]) > 0
    assert "1 of 2 trials failed" in job.output
    assert_kept_and_clean(job, "failed")
