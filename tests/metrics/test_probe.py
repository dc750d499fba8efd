"""The real probe, on this machine, with no broker."""

import os
import subprocess
import sys
import time

import psutil
import pytest

from brokerlab.errors import LabError
from brokerlab.lab.cluster import Hardware, Host
from brokerlab.probe.session import ProbeLost, Probes, Target
from brokerlab.remote.ssh import Connection
from tests.support.needs import need_programs, need_root


def target(folder, reach=None, python=sys.executable, **fields):
    hardware = Hardware(machine_id="m", cores=1, memory_bytes=1)
    host = Host(name="one", groups=["kafka_broker"], hardware=hardware, log_dirs=[str(folder)], **fields)
    return Target(host=host, reach=reach or Connection(), python=python)


def probe_processes():
    return [
        child
        for child in psutil.Process().children(recursive=True)
        if "brokerlab probe" in str(child.cmdline())
    ]


def cached_bytes(file):
    return int(subprocess.check_output(["fincore", "--bytes", "--noheadings", "--output=RES", file]))


@pytest.mark.hosts
def test_a_login_script_and_another_clock_change_nothing(tmp_path):
    need_root()
    noisy = "printf 'Welcome'; eval \"$0\""
    far_off = Connection(("unshare", "--time", "--monotonic=100000", "--fork", "sh", "-c", noisy))
    with Probes([target(tmp_path, far_off)]) as probes:
        start = time.time()
        time.sleep(2)
        found = probes.series(start, 2)["one"]
        past = probes.series(start - 60, 2)["one"]
    assert [value is not None for value in found["cpu_busy"]] == [True, True]
    assert past == {}
    assert not probe_processes()


def test_only_the_named_topics_leave_the_page_cache(tmp_path):
    need_programs("fincore")
    folder = tmp_path / "log dir"
    ours, theirs = (folder / name / "0.log" for name in ("lab-a-0", "orders-0"))
    for file in (ours, theirs):
        file.parent.mkdir(parents=True)
        file.write_bytes(os.urandom(2**20))
    (folder / "lab-b-0.123-delete").mkdir()
    (folder / "meta.properties").touch()
    with Probes([target(folder)]) as probes:
        probes.flush()
        assert cached_bytes(ours) == 2**20
        probes.evict("lab-")
        assert (cached_bytes(ours), cached_bytes(theirs)) == (0, 2**20)
        assert probes.leftovers("lab-") == 2


def test_space_is_the_log_directorys_and_a_missing_one_is_an_error(tmp_path):
    folder = tmp_path / "data"
    folder.mkdir()
    with Probes([target(folder)]) as probes:
        sample = probes.latest()["one"]
        assert sample.total_bytes == {str(folder): psutil.disk_usage(str(folder)).total}
        assert sample.broker_alive is None
        folder.rmdir()
        assert probes.now()["one"].free_bytes == {}
        with pytest.raises(LabError, match=r"Could not empty the page cache .* on one: .*data"):
            probes.evict("lab-")


def test_a_broker_that_is_down_is_said_to_be(tmp_path):
    with Probes([target(tmp_path, config_file=str(tmp_path / "server.properties"))]) as probes:
        assert probes.latest()["one"].broker_alive is False
        assert probes.gaps() == ["No JMX metrics from the broker on one: its process is not in /proc."]


def test_a_process_that_would_die_of_the_attach_signal_is_not_sent_it(tmp_path):
    config = str(tmp_path / "server.properties")
    argv = ["java", "-c", "import sys; sys.stdin.read()", "kafka.Kafka", config]
    with (
        subprocess.Popen(argv, executable="/usr/bin/python3", stdin=subprocess.PIPE) as starting,
        Probes([target(tmp_path, config_file=config)]) as probes,
    ):
        assert "does not handle SIGQUIT" in probes.gaps()[0]
        assert starting.poll() is None


def test_a_lost_probe_is_an_error_that_names_its_host(tmp_path):
    with Probes([target(tmp_path)]) as probes:
        [process] = probe_processes()
        process.kill()
        with pytest.raises(ProbeLost, match="probe on one has ended"):
            probes.flush()


def test_a_host_without_python_says_so(tmp_path):
    with pytest.raises(ProbeLost, match=r"Python 3\.9.*no-python.*not found"):
        Probes([target(tmp_path, Connection(("sh", "-c")), "/no-python")]).__enter__()
