"""Real helpers on this machine, running a module of the test's own."""

import os
import signal
import sys

import pytest

from brokerlab.remote.helpers import Helpers, Program
from brokerlab.remote.link import AgentLost, CommandFailed
from brokerlab.remote.ssh import Connection

SOURCE = """
import os, pathlib, threading, time
from brokerlab.remote.server import at_exit, commands
released = threading.Event()
commands.update(
    pid=os.getpid,
    hold=lambda seconds: released.wait(seconds),
    release=released.set,
    exit=lambda status: os._exit(status),
    undo_by=lambda file: at_exit.extend([lambda: 1 / 0, pathlib.Path(file).unlink]),
)
"""
NOISY = Connection(("sh", "-c", 'printf Welcome; eval "$0"'))


@pytest.fixture
def start(tmp_path):
    def start(**options):
        (file := tmp_path / "job.py").write_text(SOURCE)
        program = Program("test", [("job", file)], **options)
        started.append(helpers := Helpers(program, 30).__enter__())
        helpers.wait("a", helpers.start("a", NOISY, sys.executable, program.first_line()))
        return helpers

    started = []
    yield start
    for helpers in started:
        helpers.close()


@pytest.mark.parametrize(("overlap", "seconds"), [(False, 0.3), (True, 20)])
def test_commands_overlap_only_if_asked_to(start, overlap, seconds):
    helpers = start(overlap=overlap)
    held = helpers.send("a", "hold", seconds=seconds)
    helpers.call("a", "release")
    assert helpers.wait("a", held) is overlap


def test_a_command_that_has_the_helper_to_itself_outlasts_a_signal(start):
    helpers = start()
    pid = helpers.call("a", "pid")
    held = helpers.send("a", "hold", seconds=1)
    with pytest.raises(TimeoutError):
        held.result(0.5)
    os.kill(pid, signal.SIGTERM)
    assert helpers.wait("a", held) is False


@pytest.mark.parametrize("ending", ["hang-up", "signal", "silence"])
def test_a_helper_undoes_its_work_however_it_ends_and_though_a_step_fails(start, tmp_path, ending):
    (fault := tmp_path / "fault").touch()
    helpers = start(overlap=True, silence=2 if ending == "silence" else None)
    helpers.call("a", "undo_by", file=str(fault))
    held = helpers.send("a", "hold", seconds=60)
    if ending == "hang-up":
        helpers.hang_up()
    elif ending == "signal":
        os.kill(helpers.call("a", "pid"), signal.SIGHUP)
    else:
        assert helpers.call("a", "hold", seconds=3) is False, "the heartbeat keeps it going"
        helpers._closed.set()
    with pytest.raises(AgentLost, match=r"(?s)The helper on a exited with status 0.*ZeroDivisionError"):
        helpers.wait("a", held)
    assert not fault.exists()


def test_failures_name_the_host_and_do_not_blame_a_java_heap(start):
    helpers = start()
    with pytest.raises(CommandFailed, match=r"^a: .*seconds"):
        helpers.call("a", "hold")
    for lost in helpers.gather("exit", dict.fromkeys("xy", ("a", {"status": 3}))).values():
        assert str(lost).startswith("The helper on a exited with status 3.")
