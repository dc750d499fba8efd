"""Mounts, block devices and commands, as the disks and tuning modules need them."""

from __future__ import annotations

import os
import re
import stat
import subprocess
from dataclasses import dataclass
from pathlib import Path

SYS_BLOCK = Path("/sys/dev/block")


class HostError(Exception):
    """Something on the host stops the work. The message says what, and what to do."""


@dataclass(frozen=True)
class Mount:
    point: str
    number: str
    filesystem: str
    source: str
    options: tuple[str, ...]

    def device(self) -> Path | None:
        """The sysfs folder of the block device that is mounted here, if it is one."""
        # Btrfs gives each mount a made-up number, so only its source tells.
        for number in (self.number, device_number(self.source)):
            if number and (SYS_BLOCK / number).exists():
                return (SYS_BLOCK / number).resolve()
        return None


def unescape(field: str) -> str:
    """A field of fstab or mountinfo, where a space is \\040."""
    return re.sub(r"\\([0-7]{3})", lambda match: chr(int(match[1], 8)), field)


def parse_mounts(mountinfo: str) -> list[Mount]:
    found = []
    for line in filter(None, mountinfo.split("\n")):
        of_mount, of_filesystem = (half.split(" ") for half in line.split(" - ", 1))
        options = tuple(dict.fromkeys(f"{of_mount[5]},{of_filesystem[2]}".split(",")))
        point, source = unescape(of_mount[4]), unescape(of_filesystem[1])
        found.append(Mount(point, of_mount[2], of_filesystem[0], source, options))
    return found


def mounts() -> list[Mount]:
    return parse_mounts(read_or_empty(Path("/proc/self/mountinfo")))


def mount_of(path: str, among: list[Mount]) -> Mount | None:
    """The mount that holds `path`, or would once it is created."""
    real = Path(os.path.realpath(path))
    holding = [mount for mount in among if real.is_relative_to(mount.point)]
    # Of two mounts on one point, the later hides the earlier.
    return max(reversed(holding), key=lambda mount: len(mount.point), default=None)


def device_number(path: str) -> str | None:
    """MAJOR:MINOR, if `path` leads to a block device."""
    try:
        status = Path(path).stat()
    except OSError:
        return None
    if not stat.S_ISBLK(status.st_mode):
        return None
    return f"{os.major(status.st_rdev)}:{os.minor(status.st_rdev)}"


def stack(device: Path) -> list[Path]:
    """The sysfs folders of a device and of all under it, lowest first. A partition gives its disk."""
    device = device.resolve()
    if (device / "partition").exists():
        device = device.parent
    below = [each for part in sorted(device.glob("slaves/*")) for each in stack(part)]
    return list(dict.fromkeys([*below, device]))


def attempt(*argv: str) -> subprocess.CompletedProcess[str]:
    env = {**os.environ, "LC_ALL": "C", "PATH": f"{os.environ.get('PATH', '/usr/bin')}:/usr/sbin:/sbin"}
    try:
        return subprocess.run(
            argv, env=env, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", check=False
        )
    except FileNotFoundError:
        return subprocess.CompletedProcess(argv, 127, "", f"{argv[0]} is not installed")


def run(*argv: str) -> str:
    done = attempt(*argv)
    if done.returncode:
        raise HostError(f"`{' '.join(argv)}` failed: {(done.stderr or done.stdout).strip()[:500]}")
    return done.stdout


def reload_systemd() -> None:
    if Path("/run/systemd/system").is_dir():
        run("systemctl", "daemon-reload")


def read_or_empty(path: Path) -> str:
    try:
        return path.read_bytes().decode(errors="surrogateescape")
    except FileNotFoundError:
        return ""


def replace_file(path: Path, text: str) -> None:
    """Write a file that a boot depends on: whole or not at all, and on the disk before we go on."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.brokerlab")
    with draft.open("wb") as file:
        file.write(text.encode(errors="surrogateescape"))
        os.fchmod(file.fileno(), stat.S_IMODE(path.stat().st_mode) if path.exists() else 0o644)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
