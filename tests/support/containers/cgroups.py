"""A guest's control groups: its processes, and the limits on them."""

import contextlib
import os
import signal
from pathlib import Path

from tests.support.containers import loops
from tests.support.shell import wait_until

ROOT = Path("/sys/fs/cgroup")
PERIOD_US = 100_000
DIRTY_BYTES_WHEN_SLOW = 16 * 2**20


class Cgroup:
    def __init__(self, name):
        self.name = name
        self.v2 = (ROOT / "cgroup.controllers").exists()
        v1 = [ROOT / hierarchy for hierarchy in ("systemd", "unified", "cpu", "cpuacct", "blkio")]
        # Some systems mount cpu and cpuacct as one hierarchy, under both names.
        parents = {parent.resolve() for parent in ([ROOT] if self.v2 else v1) if parent.is_dir()}
        self.folders = [parent / name for parent in sorted(parents)]

    def create(self):
        """Returns the files to which a process writes its id to join."""
        for folder in self.folders:
            folder.mkdir()
        return [folder / "cgroup.procs" for folder in self.folders]

    def pids(self):
        found = set()
        for group in self._groups():
            with contextlib.suppress(OSError):
                found.update(map(int, (group / "cgroup.procs").read_text().split()))
        return sorted(found)

    def remove(self):
        wait_until(self._try_to_remove, 120, f"the processes of {self.name} to end")

    def limit_cpu(self, cores):
        if self.v2:
            quota = round(cores * PERIOD_US) if cores else "max"
            (ROOT / self.name / "cpu.max").write_text(f"{quota} {PERIOD_US}")
        else:
            quota = round(cores * PERIOD_US) if cores else -1
            (ROOT / "cpu" / self.name / "cpu.cfs_quota_us").write_text(str(quota))

    def limit_writes(self, device, bytes_per_s):
        number = loops.number_of(device)
        if self.v2:
            (ROOT / self.name / "io.max").write_text(f"{number} wbps={bytes_per_s or 'max'}")
        else:
            # Version 1 charges write-back to the root group. The rule names only this loop device.
            for group in (ROOT / "blkio" / self.name, ROOT / "blkio"):
                (group / "blkio.throttle.write_bps_device").write_text(f"{number} {bytes_per_s or 0}")
        # Otherwise gigabytes of page cache would hide the limit from buffered writers.
        writeback = Path("/sys/class/bdi", number)
        (writeback / "strict_limit").write_text("1" if bytes_per_s else "0")
        if bytes_per_s:
            (writeback / "max_bytes").write_text(str(DIRTY_BYTES_WHEN_SLOW))
        else:
            (writeback / "max_ratio").write_text("100")

    def _groups(self):
        """Every group at or under ours, children first."""
        return [Path(path) for top in self.folders for path, _, _ in os.walk(top, topdown=False)]

    def _try_to_remove(self):
        for pid in self.pids():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        for group in self._groups():
            with contextlib.suppress(OSError):
                group.rmdir()
        return not self._groups()
