"""dd, hdparm and fio on one directory's disk.

Every write goes to one file that has no name, so the kernel frees it however we end.
"""

from __future__ import annotations

import contextlib
import fcntl
import json
import os
import select
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MIB = 2**20
SMALLEST = 8 * MIB
JOBS = {
    "dd": ("write", "read"),
    "fio": ("write", "read", "random_write", "random_read", "fsync"),
    "hdparm": ("cached_read", "read"),
}
# By job: fio's pattern, block size and requests in flight.
_FIO = {
    "write": ("write", "1M", 8),
    "read": ("read", "1M", 8),
    "random_write": ("randwrite", "4k", 32),
    "random_read": ("randread", "4k", 32),
    "fsync": ("write", "4k", 1),
}
_GRACE_SECONDS = 60


class NoFigure(Exception):
    """One test could not be run. The message says why."""


@dataclass(frozen=True)
class Limits:
    size: int
    dd_seconds: float
    test_seconds: float


def one_for_each_filesystem(directories: list[str]) -> list[str]:
    first: dict[int, str] = {}
    for directory in directories:
        first.setdefault(Path(directory).stat().st_dev, directory)
    return list(first.values())


def file_size(wanted: int, free: int) -> int:
    """Whole MiB, and at most half of the free space."""
    return min(wanted, free // 2) // MIB * MIB


def measure(directory: str, tools: list[str], limits: Limits) -> Iterator[dict[str, Any]]:
    """An outcome for each job of these tools."""
    with contextlib.ExitStack() as files:
        disk = _Disk(directory, limits, files)
        runners: dict[str, Callable[[str], tuple[str, str]]] = {
            "dd": disk.dd,
            "fio": disk.fio,
            "hdparm": disk.hdparm,
        }
        for tool, job in [(name, job) for name in JOBS if name in tools for job in JOBS[name]]:
            output: str | None
            try:
                output, note = runners[tool](job)
            except (NoFigure, OSError) as error:
                output, note = None, str(error)
            yield {"tool": tool, "job": job, "target": directory, "output": output, "note": note}


class _Disk:
    """Each tool returns its output, and a note on its method."""

    def __init__(self, directory: str, limits: Limits, files: contextlib.ExitStack) -> None:
        self._directory = directory
        self._limits = limits
        self._files = files
        self._descriptor: int | None = None
        self._direct = True
        self._written: tuple[int, float] = (0, 0)

    def dd(self, job: str) -> tuple[str, str]:
        descriptor = self._file()
        moved, seconds = self._written
        if job == "read":
            _uncache(descriptor)
            os.lseek(descriptor, 0, os.SEEK_SET)
            start = time.perf_counter()
            run(["dd", "of=/dev/null", f"bs={MIB}"], self._limits.dd_seconds, stdin=descriptor, cut=True)
            moved, seconds = os.lseek(descriptor, 0, os.SEEK_CUR), time.perf_counter() - start
        method = "direct I/O" if self._direct else "no direct I/O here, so the cache may flatter it"
        note = f"{moved / 1e6:,.0f} MB of zeros in 1 MiB blocks; {method}"
        return json.dumps({"bytes": moved, "seconds": seconds}), note

    def fio(self, job: str) -> tuple[str, str]:
        program = _program("fio")
        descriptor = self._file()
        pattern, block, depth = _FIO[job]
        options = [f"--name={job}", f"--rw={pattern}", f"--bs={block}", f"--size={self._written[0]}"]
        if job == "fsync":
            options += ["--ioengine=psync", "--fdatasync=1"]
        elif not self._direct:
            raise NoFigure("this filesystem has no direct I/O")
        elif subprocess.run([program, "--enghelp=libaio"], capture_output=True).returncode:
            options += ["--direct=1", "--ioengine=posixaio", "--iodepth=1"]
            depth = 1
        else:
            options += ["--direct=1", "--ioengine=libaio", f"--iodepth={depth}"]
        seconds = self._limits.test_seconds
        options += [f"--filename=/dev/fd/{descriptor}", "--allow_file_create=0", "--thread", "--time_based"]
        options += [f"--runtime={round(seconds * 1000)}ms", "--output-format=json"]
        output = run([program, *options], seconds + _GRACE_SECONDS, keep=descriptor)
        return (
            output,
            f"{block} blocks, {depth} in flight, in {self._written[0] / 1e6:,.0f} MB for {seconds:g} s",
        )

    def hdparm(self, job: str) -> tuple[str, str]:
        program = _program("hdparm")
        number = Path(self._directory).stat().st_dev
        name = Path(f"/sys/dev/block/{os.major(number)}:{os.minor(number)}").resolve().name
        device = Path("/dev", name)
        if not device.is_block_device():
            raise NoFigure("the directory is on no block device that this host can open")
        if job == "cached_read":
            return run(
                [program, "-T", str(device)], _GRACE_SECONDS
            ), f"{device}, from memory and not the disk"
        note = f"the start of {device}; a thin disk is quick to read blocks that were never written"
        return run([program, "-t", "--direct", str(device)], _GRACE_SECONDS), note

    def _file(self) -> int:
        """The file that dd wrote, which every later test uses."""
        if self._descriptor is None:
            free = shutil.disk_usage(self._directory).free
            size = file_size(self._limits.size, free)
            if size < SMALLEST:
                raise NoFigure(f"only {free / 1e6:.0f} MB are free")
            file = tempfile.TemporaryFile(dir=self._directory)  # noqa: SIM115 (the stack closes it)
            descriptor = self._files.enter_context(file).fileno()
            try:
                _bypass_cache(descriptor, True)
                self._write(descriptor, size)
            except (OSError, NoFigure):
                self._direct = False
                _bypass_cache(descriptor, False)
                self._write(descriptor, size)
            self._descriptor = descriptor
        return self._descriptor

    def _write(self, descriptor: int, size: int) -> None:
        os.ftruncate(descriptor, 0)
        os.lseek(descriptor, 0, os.SEEK_SET)
        command = ["dd", "if=/dev/zero", f"bs={MIB}", f"count={size // MIB}"]
        start = time.perf_counter()
        run(command, self._limits.dd_seconds, stdout=descriptor, cut=True)
        os.fsync(descriptor)
        self._written = (os.fstat(descriptor).st_size, time.perf_counter() - start)


def _program(name: str) -> str:
    if found := shutil.which(name, path=f"{os.environ.get('PATH', os.defpath)}:/usr/sbin:/sbin"):
        return found
    raise NoFigure(f"{name} is not installed")


def _bypass_cache(descriptor: int, bypass: bool) -> None:
    """dd is handed this open file, flag and all, so its options need not be GNU's."""
    if sys.platform == "darwin":
        fcntl.fcntl(descriptor, fcntl.F_NOCACHE, int(bypass))
    else:
        fcntl.fcntl(descriptor, fcntl.F_SETFL, os.O_DIRECT if bypass else 0)


def _uncache(descriptor: int) -> None:
    if hasattr(os, "posix_fadvise"):
        os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)


def run(
    command: list[str],
    seconds: float,
    stdin: int = subprocess.DEVNULL,
    stdout: int | None = None,
    keep: int | None = None,
    cut: bool = False,
) -> str:
    """The command's output. After `seconds` it is stopped, which with `cut` is no failure."""
    deadline = time.monotonic() + seconds
    with subprocess.Popen(
        command,
        stdin=stdin,
        stdout=subprocess.PIPE if stdout is None else stdout,
        stderr=subprocess.PIPE,
        pass_fds=() if keep is None else (keep,),
        env={**os.environ, "LC_ALL": "C"},
        text=True,
        errors="replace",
    ) as process:
        try:
            while (left := deadline - time.monotonic()) > 0:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    output, errors = process.communicate(timeout=min(left, 0.5))
                    if process.returncode:
                        raise NoFigure(
                            f"{Path(command[0]).name} failed: {(errors or output or '').strip()[-300:]}"
                        )
                    return output or ""
                if _abandoned():
                    sys.exit(1)
        finally:
            process.kill()
    if cut:
        return ""
    raise NoFigure(f"{Path(command[0]).name} did not end in {seconds:.0f} s")


def _abandoned() -> bool:
    """Whether Ansible has gone. To go on would keep the disk too busy to unmount."""
    poll = select.poll()
    poll.register(1, select.POLLERR | select.POLLHUP)
    return any(events & (select.POLLERR | select.POLLHUP) for _, events in poll.poll(0))
