"""Test hosts: Debian containers with systemd, sshd, sudo and loop disks, on a network with no route out.

    with start([Spec("broker1", ["kafka_broker"], disks=2), Spec("load1", ["load"])]) as hosts:
        done = hosts.playbook("playbooks/deploy.yml", "-e", "lab_profile=stock")
        hosts["broker1"].sh("systemctl is-active kafka")

`hosts.inventory` and `ssh -F hosts.ssh_config broker1` work from anywhere on this machine. To reach
a guest's other ports, or to cut the control side off from the world, wrap a command in
`hosts.command(...)`. `python -m tests.support.containers --help` does the same from a shell.

Inside a guest, `vm.*`, `fs.*` and the socket buffer limits in `net.core` are read-only, and so is /sys
but for the queues of its own disks. There is no udev, and open files are capped at this machine's
hard limit. `image.INSTALLED` is there already; `image.INSTALLABLE` can be installed with apt.
"""

from tests.support.containers.guest import Guest, Spec
from tests.support.containers.hostset import HostSet, need_containers, start, stop

__all__ = ["Guest", "HostSet", "Spec", "need_containers", "start", "stop"]
