"""Running a playbook as a user does, and seeing what it leaves behind."""

import contextlib
import json
import os
import re
import signal
import time
from pathlib import Path

import psutil

from brokerlab.results.folder import RunFolder
from tests.support.shell import spawn

_MARK = "BROKERLAB_TEST_WORKSPACE"
# Such brokers start in half the CPU time, and these tests measure no speed.
LIGHT = {
    "kafka_jvm_flags": ["-XX:TieredStopAtLevel=1"],
    "baseline_local_size": "16MiB",
    "benchmark_warmup_limit": "2s",
}


def local_inventory(workspace, brokers=1, **variables):
    """A bare inventory, with no group_vars."""
    names = [f"broker{number + 1}" for number in range(brokers)]
    quorum = names if brokers % 2 else names[:-1]
    connection = {
        "ansible_connection": "local",
        "ansible_python_interpreter": "{{ ansible_playbook_python }}",
    }
    members = {"kafka_broker": names, "kafka_controller": quorum, "zookeeper": names[:1], "load": ["load1"]}
    groups = {group: {"hosts": dict.fromkeys(hosts)} for group, hosts in members.items()}
    folder = workspace / "inventories" / "local"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "hosts.yml").write_text(json.dumps({"all": {"vars": connection | LIGHT | variables}} | groups))
    return folder


def write_suite(workspace, *sweeps, name="test", **base):
    """A light suite. JSON is YAML."""
    light = {
        "replication_factor": 1,
        "partitions": 2,
        "rate": 500,
        "warmup": "0.5s",
        "duration": "1s",
        "repeats": 1,
    }
    file = workspace / f"{name}.yml"
    file.write_text(
        json.dumps({"name": name, "base": light | base} | ({"sweeps": list(sweeps)} if sweeps else {}))
    )
    return file


class Job:
    """ansible-playbook, started in `workspace` in a process group of its own, as a shell would."""

    def __init__(
        self, workspace, playbook, inventory, *options, env=None, program="ansible-playbook", **variables
    ):
        self.workspace = Path(workspace)
        self._log = self.workspace / f"output-{time.monotonic_ns()}.txt"
        extra = ["-e", json.dumps(variables, default=str)] if variables else []
        self.process = spawn(
            [program, f"brokerlab.kafka.{playbook}", "-i", str(inventory), *extra, *options],
            self._log,
            cwd=workspace,
            env={**os.environ, "PYTHONUNBUFFERED": "", _MARK: str(workspace), **(env or {})},
            start_new_session=True,
        )

    @property
    def output(self):
        return self._log.read_text()

    def wait_for(self, pattern, seconds=600):
        deadline = time.monotonic() + seconds
        while not re.search(pattern, self.output):
            assert self.process.poll() is None or processes(self.workspace), self.output
            assert time.monotonic() < deadline, self.output
            time.sleep(0.1)

    def finish(self, expected=0, seconds=900):
        assert self.process.wait(seconds) == expected, self.output
        return self

    def interrupt(self):
        """Press Ctrl-C, and wait for the watcher to write the report."""
        os.killpg(self.process.pid, signal.SIGINT)
        self.finish(99).wait_for("Report: ")

    @property
    def run(self):
        return RunFolder(Path(re.findall(r"^Report: (.*)/report.html$", self.output, re.MULTILINE)[-1]))


def processes(workspace):
    """All that jobs in `workspace` started: they inherit the mark, or have it in their arguments."""
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            marked = process.environ().get(_MARK) == str(workspace)
            if marked or f"{workspace}/.brokerlab" in " ".join(process.cmdline()):
                found.append(process)
    return found


def process_of(workspace, main_class):
    [found] = [process for process in processes(workspace) if main_class in process.cmdline()]
    return found


def assert_nothing_runs(workspace):
    _, alive = psutil.wait_procs(processes(workspace), timeout=15)
    assert [each.cmdline() for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []


def kill_all(workspace):
    for process in processes(workspace):
        with contextlib.suppress(psutil.Error):
            process.kill()
