"""Starting our JMX reader inside a running JVM, through HotSpot's attach socket.

The JVM's own local JMX connector would listen on every interface, for good, and let any local user
run code as the broker. The reader opens no port, and ends when we close its pipe.
"""

from __future__ import annotations

import os
import shutil
import signal
import socket
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from .machine import text

PATIENCE = 10.0  # seconds


class AttachError(Exception):
    """The JVM cannot be read. The message says why."""


class NotYetError(AttachError):
    """The JVM is still starting."""


def start_reader(pid: int, jar: bytes) -> tuple[BinaryIO, BinaryIO]:
    """The pipes to and from a new reader in that JVM."""
    process = Path(f"/proc/{pid}")
    status = {row[0]: row[1:] for row in map(str.split, text(process / "status").splitlines()) if row}
    if not status:
        raise NotYetError("its process has ended")
    owner = int(status["Uid:"][1])
    if os.geteuid() not in (0, owner):
        raise AttachError("it runs as another user, and sudo is not available without a password")
    # Under systemd's PrivateTmp, or in a container, the JVM's /tmp is not ours.
    tmp = process / "root/tmp"
    listener = _listener(pid, tmp, status, owner)
    folder = Path(tempfile.mkdtemp(prefix="brokerlab-", dir=tmp))
    folder = tmp / folder.name
    try:
        with ExitStack() as opened:
            (folder / "reader.jar").write_bytes(jar)
            (folder / "reader.jar").chmod(0o644)
            requests = opened.enter_context(_pipe(folder / "requests", owner, os.O_RDWR, "wb"))
            replies = opened.enter_context(_pipe(folder / "replies", owner, os.O_RDONLY, "rb"))
            folder.chmod(0o711)
            _load(listener, f"/tmp/{folder.name}/reader.jar=/tmp/{folder.name}")
            opened.pop_all()
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    return requests, replies


def _pipe(path: Path, owner: int, flags: int, mode: str) -> BinaryIO:
    os.mkfifo(path, 0o600)
    os.chown(path, owner, -1)
    descriptor = os.open(path, flags | os.O_NONBLOCK)
    os.set_blocking(descriptor, True)
    return os.fdopen(descriptor, "wb") if mode == "wb" else os.fdopen(descriptor, "rb")


def _listener(pid: int, tmp: Path, status: dict[str, list[str]], owner: int) -> Path:
    """The JVM's attach socket. It opens one when it gets SIGQUIT and finds a file that asks for it."""
    inner_pid = status.get("NSpid:", [str(pid)])[-1]
    listener, request = tmp / f".java_pid{inner_pid}", tmp / f".attach_pid{inner_pid}"
    if _answers(listener, owner):
        return listener
    if "-XX:+DisableAttachMechanism" in text(Path(f"/proc/{pid}/cmdline")).split("\0"):
        raise AttachError("it runs with -XX:+DisableAttachMechanism")
    # SIGQUIT kills a process that has no handler for it.
    if not int(status["SigCgt:"][0], 16) & 1 << signal.SIGQUIT - 1:
        raise NotYetError("its JVM does not handle SIGQUIT")
    request.unlink(missing_ok=True)
    request.touch(exist_ok=False)
    try:
        os.kill(pid, signal.SIGQUIT)
        deadline = time.monotonic() + PATIENCE
        while not _answers(listener, owner):
            if time.monotonic() > deadline:
                raise AttachError(f"its JVM did not open its attach socket in {PATIENCE:.0f} s")
            time.sleep(0.02)
    finally:
        request.unlink(missing_ok=True)
    return listener


def _answers(listener: Path, owner: int) -> bool:
    """A killed JVM leaves its socket behind, and a later one may get the same process id."""
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(PATIENCE)
            return listener.lstat().st_uid == owner and connection.connect_ex(str(listener)) == 0
    except FileNotFoundError:
        return False


def _load(listener: Path, agent: str) -> None:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(PATIENCE)
        connection.connect(str(listener))
        connection.sendall(
            "".join(f"{word}\0" for word in ("1", "load", "instrument", "false", agent)).encode()
        )
        with connection.makefile(errors="replace") as reply:
            words = reply.read().split()
    if words[:1] != ["0"] or words[-1] != "0" or len(words) < 2:
        raise AttachError(f"its JVM refused the reader: {' '.join(words[1:]) or 'it gave no reason'}")
