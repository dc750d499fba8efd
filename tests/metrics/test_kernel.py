"""The probe's reading of /proc and /sys, on small trees laid out as the kernel does."""

import ast
import os
import sys

import pytest

from brokerlab import paths
from brokerlab.probe.remote import machine
from brokerlab.probe.remote.cgroup import Cgroup
from brokerlab.probe.remote.process import BrokerProcess

PID = os.getpid()
CORES = len(os.sched_getaffinity(0))
V2_MOUNT = "30 23 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"


def lay_out(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


def test_guest_time_is_not_counted_twice_and_iowait_is_not_busy():
    ticks = machine.cpu("cpu  100 10 30 500 40 5 15 20 77 7\ncpu0 1 2 3\n")
    assert ticks == {"cpu.all": 720, "cpu.busy": 160, "cpu.system": 50, "cpu.iowait": 40, "cpu.steal": 20}


def test_pages_on_their_way_to_disk_are_dirty_and_tmpfs_is_not_cache():
    sizes = {"MemTotal": 900, "MemAvailable": 600, "Cached": 300, "Shmem": 50, "Dirty": 7, "Writeback": 3}
    found = machine.memory("".join(f"{name}:   {kib} kB\n" for name, kib in sizes.items()))
    assert found == {"memory_used_bytes": 307200, "page_cache_bytes": 256000, "dirty_bytes": 10240}


def test_a_disk_is_read_by_column():
    found = machine.disks(" 8 0 sda 1 2 3 4 5 6 7 8 9 10 11 12\n 8 1 sda1 9 9 9 9 9 9 9 9 9 9 9\n", {"sda"})
    assert {name.removeprefix("disk.").removesuffix(":sda"): value for name, value in found.items()} == {
        "reads": 1,
        "writes": 5,
        "read_bytes": 3 * 512,
        "write_bytes": 7 * 512,
        "wait_ms": 12,
        "busy_ms": 10,
        "queue_ms": 11,
    }


def test_the_disks_under_lvm_on_partitions_are_found(tmp_path):
    lay_out(tmp_path, {"sda/sda2/partition": "2", "nvme0n1/stat": "", "dm-0/slaves/.keep": ""})
    (tmp_path / "dm-0/slaves/.keep").unlink()
    (tmp_path / "dm-0/slaves/sda2").symlink_to(tmp_path / "sda/sda2")
    (tmp_path / "dm-0/slaves/nvme0n1").symlink_to(tmp_path / "nvme0n1")
    assert machine.whole_disks(tmp_path / "dm-0") == ["nvme0n1", "sda"]


def test_each_packet_is_counted_once(tmp_path):
    names = ["lo/mtu", "docker0/mtu", "eth0/device", "enP1s1/device", "enP1s1/master/device"]
    wanted = machine.interfaces(lay_out(tmp_path, {f"sys/class/net/{name}": "" for name in names}))
    rows = [f"{name}:1000 0 0 0 0 0 0 0 20 0" for name in ("lo", "docker0", "eth0", "enP1s1")]
    found = machine.network("\n".join(["", "", *rows]), "Tcp: OutSegs RetransSegs\nTcp: 9 4\n", wanted)
    assert found == {"network.in": 1000, "network.out": 20, "tcp.retransmits": 4}


def test_off_linux_there_is_nothing_to_read_and_no_error(tmp_path):
    assert (
        machine.cpu("") == machine.memory("") == machine.pressure("") == machine.network("", "", set()) == {}
    )
    assert machine.disks_under(str(tmp_path), tmp_path) == []
    assert Cgroup(PID, tmp_path).read() == ({}, CORES)


def v2_tree(root, slice_limit, unit_limit):
    return lay_out(
        root,
        {
            f"proc/{PID}/cgroup": "0::/system.slice/kafka.service\n",
            "proc/self/mountinfo": V2_MOUNT,
            "sys/fs/cgroup/cpu.stat": "usage_usec 9000000\n",
            "sys/fs/cgroup/system.slice/cpu.max": f"{slice_limit} 100000\n",
            "sys/fs/cgroup/system.slice/cpu.stat": "usage_usec 5000000\nnr_periods 50\nnr_throttled 5\n",
            "sys/fs/cgroup/system.slice/kafka.service/cpu.max": f"{unit_limit} 100000\n",
            "sys/fs/cgroup/system.slice/kafka.service/cpu.stat": (
                "usage_usec 2000000\nnr_periods 20\nnr_throttled 2\n"
            ),
        },
    )


@pytest.mark.parametrize(("slice_limit", "unit_limit", "seconds"), [("max", 25000, 2), (25000, 50000, 5)])
def test_the_tightest_v2_limit_is_the_one_reported(tmp_path, slice_limit, unit_limit, seconds):
    counters, cores = Cgroup(PID, v2_tree(tmp_path, slice_limit, unit_limit)).read()
    assert cores == 0.25
    assert counters == {
        "cgroup.cpu_seconds": seconds,
        "cgroup.periods": 10 * seconds,
        "cgroup.throttled": seconds,
    }


def test_with_no_limit_only_a_container_reports_its_cgroup(tmp_path):
    v2_tree(tmp_path, "max", "max")
    assert Cgroup(PID, tmp_path).read() == ({}, CORES)
    (tmp_path / ".dockerenv").touch()
    assert Cgroup(PID, tmp_path).read() == ({"cgroup.cpu_seconds": 9}, CORES)


def test_v1_mounted_from_below_its_root(tmp_path):
    files = {
        f"proc/{PID}/cgroup": "3:cpuset:/\n2:cpu,cpuacct:/docker/abc\n",
        "proc/self/mountinfo": "1 2 0:3 /docker/abc /sys/fs/cgroup/cpu ro - cgroup cgroup rw,cpu,cpuacct\n",
        "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "50000\n",
        "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000\n",
        "sys/fs/cgroup/cpu/cpu.stat": "nr_periods 8\nnr_throttled 6\n",
        "sys/fs/cgroup/cpu/cpuacct.usage": "3000000000\n",
    }
    counters = {"cgroup.cpu_seconds": 3, "cgroup.periods": 8, "cgroup.throttled": 6}
    assert Cgroup(PID, lay_out(tmp_path, files)).read() == (counters, 0.5)


def test_only_the_brokers_jvm_is_taken_for_the_broker(tmp_path):
    others = {
        "proc/self/stat": "",
        "proc/10/cmdline": "bash\0kafka-run-class.sh\0kafka.Kafka\0/a/s.properties\0",
        "proc/11/cmdline": "java\0kafka.tools.StorageTool\0-c\0/a/s.properties\0",
        "proc/12/cmdline": "java\0kafka.Kafka\0/b/a/s.properties\0",
    }
    broker = BrokerProcess("/a/s.properties", lay_out(tmp_path, others))
    assert broker.alive() is None, "with process 1 hidden, the broker may be hidden too"
    lay_out(tmp_path, {"proc/1/stat": "1 (init)"})
    assert broker.alive() is False
    lay_out(tmp_path, {"proc/13/cmdline": "/usr/bin/java\0kafka.Kafka\0/a/s.properties\0"})
    assert (broker.alive(), broker.pid) == (True, 13)


def test_what_is_sent_to_hosts_needs_only_python_3_9():
    source = paths.shipped("src/brokerlab")
    for file in [*source.glob("probe/remote/*.py"), source / "baseline/peer.py", source / "remote/server.py"]:
        for node in ast.walk(ast.parse(file.read_text(), feature_version=(3, 9))):
            if isinstance(node, ast.Import):
                assert {each.name.partition(".")[0] for each in node.names} <= sys.stdlib_module_names, file
            elif (
                isinstance(node, ast.ImportFrom)
                and not node.level
                and node.module != "brokerlab.remote.server"
            ):
                assert node.module.partition(".")[0] in sys.stdlib_module_names, file
