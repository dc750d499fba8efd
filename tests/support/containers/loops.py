"""Loop devices of our own. Each is made new and deleted after use, so no setting outlives a test."""

import errno
import fcntl
import itertools
from pathlib import Path

from tests.support.shell import sh, wait_until

LOOP_CTL_ADD = 0x4C80
LOOP_CTL_REMOVE = 0x4C81
# Far above the numbers that `losetup --find` hands to other programs.
FIRST_NUMBER = 1000


def _control(request, number):
    """Whether the kernel did it. A number that is taken or still in use is a no."""
    with Path("/dev/loop-control").open("rb") as control:
        try:
            fcntl.ioctl(control, request, number)
        except OSError as error:
            if error.errno not in (errno.EEXIST, errno.EBUSY):
                raise
            return False
    return True


def attach(file, size):
    """A new device on a new sparse file."""
    with file.open("xb") as backing:
        backing.truncate(size)
    number = next(n for n in itertools.count(FIRST_NUMBER) if _control(LOOP_CTL_ADD, n))
    device = Path(f"/dev/loop{number}")
    sh("losetup", "--partscan", device, file)
    return device


def devices_of(file):
    listed = sh("losetup", "--list", "--noheadings", "--output", "NAME", "--associated", file)
    return [Path(name) for name in listed.split()]


def detach(file):
    for device in devices_of(file):
        sh("losetup", "--detach", device)
        number = int(device.name.removeprefix("loop"))
        wait_until(lambda n=number: _control(LOOP_CTL_REMOVE, n), 120, f"{device} to be released")


def sysfs(device):
    return Path("/sys/devices/virtual/block", device.name)


def number_of(device):
    """MAJOR:MINOR."""
    return (sysfs(device) / "dev").read_text().strip()
