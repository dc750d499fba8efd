"""The test hosts themselves: other tests trust their isolation and their clean-up."""

import os
import subprocess
import sys

import pytest

from brokerlab.paths import shipped
from tests.support.containers import HostSet, Spec, hostset, need_containers, network, start, stop

pytestmark = pytest.mark.hosts


def leftovers(hosts):
    paths = [hosts.folder, network.path_of(hosts.namespace)]
    for guest in hosts:
        paths += [network.path_of(guest.namespace), *guest.cgroup.folders]
    return [path for path in paths if path.exists()]


def test_a_set_is_cut_off_and_leaves_nothing():
    need_containers()
    with start([Spec("one", disks=1), Spec("two")]) as hosts:
        devices = hosts["one"].devices
        ssh = ["ssh", "-F", hosts.ssh_config, "two", "sudo hostname"]
        assert subprocess.check_output(ssh, text=True) == "two\n"
        assert len({guest.sh("cat /etc/machine-id") for guest in hosts}) == 2
        control = subprocess.check_output(hosts.command("ip", "route"), text=True)
        for routes in (control, hosts["one"].sh("ip route")):
            assert [line.split()[0] for line in routes.splitlines()] == [str(hosts.subnet)]
        assert hosts["one"].sh("find /dev/* -maxdepth 0 -type b").split() == [str(devices[0])]
        assert hosts["one"].sh("find /proc/sys/vm /proc/sys/fs -type f -writable") == ""
        hosts["one"].sh(f"mkfs.xfs -q {devices[0]} && mount {devices[0]} /mnt")
        assert leftovers(hosts)
    # Another set may take a loop number at once, so look for our files rather than the devices.
    assert hosts.name not in subprocess.check_output(["losetup", "--list"], text=True)
    assert leftovers(hosts) == []


def test_only_an_unnamed_set_is_removed_when_its_process_is_gone():
    need_containers()
    named = f"kept-{os.getpid()}"
    script = f"from tests.support.containers import start; start([], {named!r}); print(start([]).name)"
    orphan = subprocess.check_output([sys.executable, "-c", script], cwd=shipped(), text=True).strip()
    try:
        with start([]):
            assert orphan not in hostset.names()
            assert network.path_of(HostSet(named).namespace).exists()
    finally:
        stop(named)
