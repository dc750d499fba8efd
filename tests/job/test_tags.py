"""--tags and --skip-tags choose what runs, and never leave a lab behind."""

import re

import pytest

from tests.support.job import Job, assert_nothing_runs, local_inventory, processes, write_suite


@pytest.mark.parametrize("option", ["--tags=cloud", "--skip-tags=untagged"])
def test_destroy_refuses_tags(workspace, option):
    job = Job(workspace, "destroy", local_inventory(workspace), option).finish(2)
    assert "Nothing was destroyed" in job.output


def test_skipping_a_named_tag_skips_nothing_of_destroy(workspace):
    tags = "--skip-tags=notest,cloud,cluster,disks,external,install,kafka,prometheus,tuning,zookeeper"
    inventory = local_inventory(workspace)
    plain, skipping = (Job(workspace, "destroy", inventory, *more).finish().output for more in ([], [tags]))
    assert re.findall(r"^TASK .*", skipping, re.M) == re.findall(r"^TASK .*", plain, re.M) != []


@pytest.mark.parametrize("tag", ["tuning", "untagged"])
def test_a_run_refuses_to_skip_what_it_depends_on(workspace, tag):
    inventory = local_inventory(workspace, lab_suite=str(write_suite(workspace)))
    job = Job(workspace, "full_benchmark", inventory, f"--skip-tags={tag}").finish(2)
    assert f"A run needs the tasks that --skip-tags {tag} leaves out" in job.output
    assert not (workspace / "results").exists()
    assert processes(workspace) == []


@pytest.mark.kafka
def test_one_phase_of_the_main_job_is_still_deployed_and_destroyed(workspace):
    inventory = local_inventory(workspace, lab_suite=str(write_suite(workspace)))
    job = Job(workspace, "full_benchmark", inventory, "--tags=baseline").finish()
    assert [row.tool for row in job.run.read().baselines if row.value] == ["dd", "dd"]
    assert list(job.run.trials()) == []
    assert_nothing_runs(workspace)


@pytest.mark.kafka
@pytest.mark.slow
def test_the_watcher_destroys_whatever_tags_the_run_had(workspace):
    inventory = local_inventory(workspace, lab_suite=str(write_suite(workspace, repeats=100)))
    job = Job(workspace, "full_benchmark", inventory, "--tags=benchmark")
    job.wait_for(r"trial 1 of \d+.* MB/s")
    job.interrupt()
    assert job.run.read().baselines == []
    assert_nothing_runs(workspace)


@pytest.mark.kafka
@pytest.mark.slow
def test_the_agent_and_a_benchmark_run_by_their_tags_alone(workspace):
    inventory = local_inventory(workspace, lab_suite=str(write_suite(workspace)))
    saved = workspace / ".brokerlab/local/access.json"
    Job(workspace, "deploy", inventory, "--skip-tags=load").finish()
    assert not saved.exists()
    Job(workspace, "deploy", inventory, "--tags=load").finish()
    assert saved.exists()
    job = Job(workspace, "benchmark", inventory, "--tags=benchmark").finish()
    assert [trial.status for trial in job.run.trials()] == ["ok"]
