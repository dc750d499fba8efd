"""The things that can be tuned, each read from the kernel and written to it."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from .. import linux
from ..linux import HostError, Mount

PROC_SYS = Path("/proc/sys")
SYS_MM = Path("/sys/kernel/mm")
STABLE_NAMES = (Path("/dev/disk/by-id"), Path("/dev/disk/by-path"))

# Writing one of a pair zeroes the other.
TWINS = (
    ("vm.dirty_ratio", "vm.dirty_bytes"),
    ("vm.dirty_background_ratio", "vm.dirty_background_bytes"),
    ("vm.overcommit_ratio", "vm.overcommit_kbytes"),
)
# Files in SYS_MM, with the values that each takes.
HUGE_PAGES = {
    "transparent_hugepage.enabled": ("always", "madvise", "never"),
    "transparent_hugepage.defrag": ("always", "defer", "defer+madvise", "madvise", "never"),
}
# The kernel works this out afresh whenever transparent huge pages are switched, over any value set before.
RESERVE = "vm.min_free_kbytes"
# Writing the first resets the second.
QUEUE_PAIR = ("scheduler", "nr_requests")
# The mount options that a remount can change and change back. The kernel does not list the first of each.
SWITCHES = {
    "atime": ("strictatime", "relatime", "noatime"),
    "diratime": ("diratime", "nodiratime"),
    "lazytime": ("nolazytime", "lazytime"),
    "discard": ("nodiscard", "discard"),
}
# mount adds to the options in force, so the rivals of an atime option have to be named too.
REMOUNT_AS = {"relatime": "atime,nostrictatime,relatime", "noatime": "nostrictatime,noatime"}


@dataclass(frozen=True, order=True)
class Setting:
    # sysctl, hugepage, queue or mount
    kind: str
    # A disk's stable path, a mount point, or nothing for a setting of the whole host.
    place: str
    name: str

    def __str__(self) -> str:
        return f"{self.name} of {self.place}" if self.place else self.name

    @property
    def section(self) -> str:
        """The one that a profile has it in."""
        return "disk" if self.place else "kernel"

    def group(self) -> tuple[Setting, ...]:
        """The settings that change together with this one, itself included."""
        names = next((pair for pair in (*TWINS, QUEUE_PAIR) if self.name in pair), (self.name,))
        return tuple(Setting(self.kind, self.place, name) for name in names)


def sysctl(name: str) -> Setting:
    return Setting("sysctl", "", name)


def kernel_setting(key: str) -> Setting:
    """For a key of a profile's `kernel` section."""
    return Setting("hugepage", "", key) if key in HUGE_PAGES else sysctl(key)


def file_of(setting: Setting) -> Path:
    if setting.section == "kernel":
        return (PROC_SYS if setting.kind == "sysctl" else SYS_MM).joinpath(*setting.name.split("."))
    number = linux.device_number(setting.place)
    device = linux.SYS_BLOCK / number if number else Path("/sys/block", Path(setting.place).name)
    return device / "queue" / setting.name


def _is_menu(setting: Setting) -> bool:
    """Whether its file lists the choices, with the one in force in brackets."""
    return setting.kind == "hugepage" or setting.name == "scheduler"


def stable_path(device: Path, known: list[str]) -> str:
    """A name that means the same disk after a reboot, for the device with this sysfs folder."""
    number = (device / "dev").read_text().strip()
    # A disk can gain names. Its originals are saved under the one that it had then.
    links = [*known, *(str(link) for folder in STABLE_NAMES for link in sorted(folder.glob("*")))]
    return next((link for link in links if linux.device_number(link) == number), f"/dev/{device.name}")


def switch_value(name: str, mount: Mount) -> str:
    return next((option for option in SWITCHES[name] if option in mount.options), SWITCHES[name][0])


def remount_options(value: str) -> str:
    return f"remount,{REMOUNT_AS.get(value, value)}"


class Kernel:
    """The running kernel."""

    def read(self, setting: Setting) -> str | None:
        """The value in force, or None if there is no such setting."""
        if setting.kind == "mount":
            mount = linux.mount_of(setting.place, linux.mounts())
            return switch_value(setting.name, mount) if mount and mount.point == setting.place else None
        text = self._text(setting)
        if text and _is_menu(setting) and "[" in text:
            return text.partition("[")[2].partition("]")[0]
        return text

    def write(self, setting: Setting, value: str) -> None:
        """Raises HostError if the kernel refuses."""
        if setting.kind == "mount":
            linux.run("mount", "--options-source=mtab", "-o", remount_options(value), setting.place)
            return
        reserve = self.read(sysctl(RESERVE)) if setting.kind == "hugepage" else None
        try:
            file_of(setting).write_text(f"{value}\n")
        except OSError as error:
            why = f"it offers {self._text(setting)}" if _is_menu(setting) else error.strerror
            raise HostError(f"The kernel refused {value} for {setting}: {why}.") from None
        if reserve and self.read(sysctl(RESERVE)) != reserve:
            self.write(sysctl(RESERVE), reserve)

    def writable(self, setting: Setting) -> bool:
        return setting.kind == "mount" or os.access(file_of(setting), os.W_OK)

    def is_read_only(self) -> bool:
        """Whether not even root could change the memory's settings, as in a container."""
        folder = Path(PROC_SYS, "vm")
        return not folder.is_dir() or bool(os.statvfs(folder).f_flag & os.ST_RDONLY)

    def sysctl_names(self) -> list[str]:
        files = (Path(folder, name) for folder, _, names in os.walk(PROC_SYS) for name in names)
        return [".".join(file.relative_to(PROC_SYS).parts) for file in files]

    def _text(self, setting: Setting) -> str | None:
        try:
            return " ".join(file_of(setting).read_text().split())
        except OSError:
            return None
