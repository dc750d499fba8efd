"""Serves commands, a JSON line each, until stdin closes or the control machine falls silent."""

from __future__ import annotations

import contextlib
import json
import os
import queue
import sys
import threading
import traceback
from collections.abc import Callable
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

# sshd can take hours to notice a control machine that has lost its network, and we hold the lock.
_SILENCE = 120.0
_commands: dict[str, Callable[..., Any]] = {"beat": lambda: None}
at_exit: list[Callable[[], None]] = []


class Refused(Exception):
    """The message is for the user."""


def command(function: F) -> F:
    _commands[function.__name__] = function
    return function


def serve(first_id: int) -> None:
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        for line in sys.stdin.buffer:
            lines.put(line)
        lines.put(b"")

    os.umask(0o022)
    os.chdir("/")
    threading.Thread(target=listen, daemon=True).start()
    # One at a time and each to its end, so that the lock outlasts whatever was asked under it.
    with contextlib.suppress(queue.Empty, OSError):
        print(json.dumps({"id": first_id}), flush=True)
        while (line := lines.get(timeout=_SILENCE)).endswith(b"\n"):
            print(json.dumps(_answer(json.loads(line))), flush=True)
    for tidy in at_exit:
        tidy()
    os._exit(0)


def _answer(request: dict[str, Any]) -> dict[str, Any]:
    try:
        return {"id": request["id"], "result": _commands[request["command"]](**request["args"])}
    except Exception as error:
        if not isinstance(error, (Refused, OSError)):
            traceback.print_exc()
        return {"id": request["id"], "error": str(error), "kind": type(error).__name__}
