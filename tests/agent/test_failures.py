"""Every way for a trial or an agent to end leaves a clear message, and nothing running."""

import dataclasses
import os
import signal
import time
from pathlib import Path

import psutil
import pytest

from brokerlab.kafka.fleet import AgentLost, CommandFailed, Fleet
from brokerlab.trials import watch
from brokerlab.trials.trial import Hooks, TrialFailed
from tests.agent.common import assert_no_topics_left, trial
from tests.support.shell import wait_until

pytestmark = pytest.mark.kafka


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"record_size": 2_000_000, "rate": 5}, "Every record failed.*max.request.size"),
        ({"record_size": 2_000_000, "rate": 5, "driver": "wire"}, "Every record failed.*max message size"),
        ({"replication_factor": 3}, "replication factor of 3"),
        ({"producer": {"acks": "7"}}, "acks"),
        ({"driver": "wire", "keys": "random"}, "keys: driver wire"),
    ],
)
def test_a_point_that_cannot_run(fleet, changes, message):
    with pytest.raises(TrialFailed, match=message):
        trial(fleet, **changes)


@pytest.mark.parametrize("driver", ["java", "wire"])
def test_a_hook_stops_a_trial_at_once(fleet, driver):
    def interrupt(tick):
        if tick.phase == "measure":
            raise KeyboardInterrupt

    began = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        trial(fleet, Hooks(tick=interrupt), driver=driver, mode="end_to_end", consumers=1, duration=300)
    assert time.monotonic() - began < 30


def test_a_count_that_stops_growing_fails_the_trial(kafka, fleet, monkeypatch):
    def freeze(tick):
        if tick.phase == "measure":
            kafka.processes[1].send_signal(signal.SIGSTOP)
            kafka.processes[2].send_signal(signal.SIGSTOP)

    monkeypatch.setattr(watch, "STALL_SECONDS", 1)
    slow = {"batch.size": "0", "max.in.flight.requests.per.connection": "1"}
    try:
        with pytest.raises(TrialFailed, match="Writing made no progress for 1 s"):
            trial(
                fleet, Hooks(tick=freeze), driver="wire", records=10**7, rate="max", warmup=0, producer=slow
            )
    finally:
        for broker in kafka.processes.values():
            broker.send_signal(signal.SIGCONT)
    fleet.admin.delete_topics(fleet.admin.list_topics())


def test_client_jvm_flags_restart_the_agent_and_bad_ones_fail_only_the_trial(kafka):
    with kafka.fleet() as fleet:
        with pytest.raises(TrialFailed, match=r"(?s)client_jvm.*Unrecognized VM option 'Nope'"):
            trial(fleet, client_jvm={"flags": "-XX:+Nope"})
        small = {"heap": str(48 * 2**20), "UseSerialGC": "true", "flags": "-Xlog:gc"}
        seen = trial(fleet, client_jvm=small, records=10, warmup=0)
        assert "-xmx48m" in seen.settings["client_jvm"]["flags"].lower()
        assert "MarkSweepCompact" in seen.settings["client_jvm"]["collectors"]
        same = fleet.links[0].pid
        with pytest.raises(TrialFailed, match=r"ran out of memory.*client_jvm\.heap"):
            trial(fleet, client_jvm=small, record_size=30_000_000)
        assert not psutil.pid_exists(same)
        assert_no_topics_left(fleet)


@pytest.mark.parametrize("ending", ["stdin closes", "kill -9"])
def test_an_agent_takes_its_children_with_it_while_the_brokers_are_frozen(kafka, fleet, ending):
    def end(tick):
        if tick.phase != "measure":
            return
        link = doomed.links[0]
        link.call("start_programs", commands=[["sleep", "600"]], clock_offset=0)
        family.extend([agent := psutil.Process(link.pid), *agent.children(recursive=True)])
        with kafka.frozen():
            time.sleep(0.2)
            link.hang_up() if ending == "stdin closes" else os.kill(link.pid, signal.SIGKILL)
            wait_until(lambda: not any(map(is_alive, family)), 5, "the agent and its children to end", 0.05)

    family = []
    with kafka.fleet() as doomed, pytest.raises(AgentLost, match=r"The agent on load-1 (exited|was killed)"):
        trial(doomed, Hooks(tick=end), mode="end_to_end", consumers=1, duration=300)
    assert len(family) >= 2
    fleet.admin.delete_topics(fleet.admin.list_topics())


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_missing_java_or_settings_file_is_named(kafka, tmp_path):
    with (
        pytest.raises(AgentLost, match="no-java"),
        Fleet([dataclasses.replace(kafka.launch(), java="/no-java")]),
    ):
        pass
    with pytest.raises(CommandFailed, match="absent"), kafka.fleet(properties_file=tmp_path / "absent"):
        pass


def test_admin_calls_read_back_what_they_set(kafka, fleet):
    def once_in_force(value, source):
        # A broker takes up a change after the controller has answered, and its source before its value.
        deadline = time.monotonic() + 10
        while True:
            found = fleet.admin.broker_configs(2)["num.io.threads"]
            if (found.value, found.source) == (value, source):
                return found.by_source
            assert time.monotonic() < deadline, found

    fleet.admin.alter_broker_configs(2, {"num.io.threads": "9"})
    assert once_in_force("9", "DYNAMIC_BROKER_CONFIG") == {
        "DYNAMIC_BROKER_CONFIG": "9",
        "DEFAULT_CONFIG": "8",
    }
    fleet.admin.alter_broker_configs(2, {"num.io.threads": None})
    assert once_in_force("8", "DEFAULT_CONFIG") == {"DEFAULT_CONFIG": "8"}
    assert [Path(each.path) for each in fleet.admin.log_dirs()] == [kafka.log_dir(1), kafka.log_dir(2)]
    fleet.admin.delete_topics(["never-made"])
