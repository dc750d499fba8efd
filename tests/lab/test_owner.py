import os
import subprocess

import pytest

from brokerlab.errors import LabError
from brokerlab.lab.choices import choose
from brokerlab.lab.owner import Process, claim, hand_to_watcher
from brokerlab.roles import role_defaults

ME = Process.of(os.getpid())


@pytest.fixture
def lab(tmp_path):
    return choose(role_defaults() | {"lab_name": "x"}, tmp_path, {"kafka_broker": ["a"]}, True)


@pytest.fixture
def other():
    with subprocess.Popen(["sleep", "60"]) as process:
        yield process
        process.kill()


def test_a_busy_lab_is_refused_or_gives_way(lab, other):
    claim(lab, Process.of(other.pid), False, print)
    with pytest.raises(LabError, match=f"in use by process {other.pid}"):
        claim(lab, ME, False, print)
    assert claim(lab, ME, True, print).state_dir.name == "x-2"


def test_an_owner_whose_id_was_reused_is_gone(lab, other):
    claim(lab, Process(pid=other.pid, started=Process.of(other.pid).started - 100), False, print)
    assert claim(lab, ME, False, print) == lab


def test_a_watcher_that_is_cleaning_up_is_waited_for(lab, other):
    hand_to_watcher(lab, Process(pid=other.pid, started=-100), Process.of(other.pid))
    said = []
    assert claim(lab, ME, True, lambda line: (said.append(line), other.kill())) == lab
    assert said == [f"Waiting for process {other.pid} to finish cleaning up after the last run."]
