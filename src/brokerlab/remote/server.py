"""A helper's main loop. It runs on the hosts, so: the standard library alone, and Python 3.9."""

from __future__ import annotations

import json
import os
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

# sshd can take hours to notice a control machine that has lost its network, and we may hold a lock.
SILENCE = 120.0


class Refused(Exception):
    """The message is for the user."""


commands: dict[str, Callable[..., Any]] = {"beat": lambda: None}
at_exit: list[Callable[[], object]] = []
expected_errors: list[type[Exception]] = [Refused, OSError]  # these log no traceback
_printing = threading.Lock()


def command(function: F) -> F:
    commands[function.__name__] = function
    return function


def serve(
    first_id: int,
    first: tuple[str, dict[str, Any]] = ("beat", {}),
    overlap: bool = False,
    silence: float | None = SILENCE,
) -> NoReturn:
    """Serves `first`, then a JSON line each, until a hang-up, a signal or `silence` seconds without a line.

    With `overlap`, each command has a thread, and the exit waits for none. Without, they run one at a time
    and each to its end, so that a lock outlasts whatever was asked under it.
    """
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        for line in sys.stdin.buffer:
            lines.put(line)
        lines.put(b"")

    def run(number: int, name: str, args: dict[str, Any]) -> None:
        if overlap:
            threading.Thread(target=_answer, args=(number, name, args), daemon=True).start()
        elif not _answer(number, name, args):
            leave()

    os.umask(0o022)
    os.chdir("/")
    for ending in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: lines.put(b""))
    threading.Thread(target=listen, daemon=True).start()
    try:
        run(first_id, *first)
        while (line := lines.get(timeout=silence)).endswith(b"\n"):
            request = json.loads(line)
            run(request["id"], request["command"], request["args"])
    except queue.Empty:
        pass
    except Exception as error:
        leave(error)
    leave()


def emit(event: dict[str, Any]) -> None:
    """Send something that answers no command."""
    _print({"id": None, "event": event})


def leave(error: Exception | None = None) -> NoReturn:
    """Clean up and exit, from any thread. `error` is the one being handled, if that is the cause."""
    if error:
        _log_traceback()
    for tidy in at_exit:
        try:
            tidy()
        except Exception:
            _log_traceback()
    os._exit(1 if error else 0)


def _answer(number: int, name: str, args: dict[str, Any]) -> bool:
    """Returns whether the control machine is still there to hear."""
    try:
        reply = {"id": number, "result": commands[name](**args)}
    except Exception as error:
        reply = {"id": number, "error": str(error), "kind": type(error).__name__}
        if not isinstance(error, tuple(expected_errors)):
            _log_traceback()
    try:
        _print(reply)
    except OSError:
        return False
    return True


def _print(message: dict[str, Any]) -> None:
    with _printing:
        print(json.dumps(message), flush=True)


def _log_traceback() -> None:
    with suppress(OSError):
        traceback.print_exc()
