"""Running the main job on several labs at once, each as a playbook of its own."""

import contextlib
import shlex
import signal
import subprocess
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from brokerlab.errors import InputError
from brokerlab.lab.model import Lab
from brokerlab.workflow import inventory

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_REPORT_LINE = "Report: "


@dataclass
class Outcome:
    lab: str
    inventory: str
    ok: bool = False
    run_dir: str | None = None
    not_destroyed: bool = False


def read_labs(sources: Sequence[Path], extra_vars: Sequence[str]) -> dict[Path, Lab]:
    """Each inventory's lab. One that cannot be read stops them all, before any has started."""
    with ThreadPoolExecutor() as pool:
        return labs_of(list(pool.map(lambda source: inventory.read(source, extra_vars), sources)))


def labs_of(read: Sequence[inventory.Inventory]) -> dict[Path, Lab]:
    labs: dict[Path, Lab] = {}
    for each in read:
        lab = each.lab()
        for other, earlier in labs.items():
            if earlier.state_dir == lab.state_dir:
                raise InputError(
                    f"{other} and {each.source} are both the lab {lab.name}. "
                    "Give each inventory its own lab_name."
                )
        labs[each.source] = lab
    return labs


@contextlib.contextmanager
def on_signals(handle: Callable[[], None]) -> Iterator[None]:
    """Ctrl-C, SIGTERM and a closed terminal call `handle`, and end nothing by themselves."""
    earlier = {number: signal.signal(number, lambda *_: handle()) for number in _SIGNALS}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def run_all(
    labs: Mapping[Path, Lab], options: Sequence[str], output: TextIO, stop: threading.Event | None = None
) -> list[Outcome]:
    """Return once every playbook, and every watcher that cleans up after one, has ended.

    A signal sets `stop`.
    """
    signalled = stop or threading.Event()
    playbook = inventory.playbook_command("full_benchmark")
    outcomes = [Outcome(lab.name, str(source)) for source, lab in labs.items()]
    width = max(len(outcome.lab) for outcome in outcomes)
    processes: list[subprocess.Popen[str]] = []
    speaking = threading.Lock()

    def forward() -> None:
        signalled.set()
        for process in processes:
            process.send_signal(signal.SIGINT)

    def follow(process: "subprocess.Popen[str]", outcome: Outcome) -> None:
        assert process.stdout
        # A watcher writes to the same pipe, so this ends only when the lab is cleaned up.
        for line in process.stdout:
            _note(line.rstrip("\n"), outcome)
            # A closed terminal is no reason to stop reading, which would block the playbook.
            with speaking, contextlib.suppress(OSError):
                print(f"{outcome.lab:{width}} | {line.rstrip()}", file=output, flush=True)
        outcome.ok = process.wait() == 0

    with on_signals(forward):
        processes.extend(_start([*playbook, "-i", outcome.inventory, *options]) for outcome in outcomes)
        # It may have come before a playbook had started.
        if signalled.is_set():
            forward()
        with ThreadPoolExecutor(len(processes)) as pool:
            list(pool.map(follow, processes, outcomes))
    return outcomes


def summary(outcomes: Sequence[Outcome]) -> str:
    lines = []
    for outcome in outcomes:
        verdict = (
            "ok" if outcome.ok else "FAILED, AND MAY STILL BE BILLING" if outcome.not_destroyed else "failed"
        )
        lines.append(f"{outcome.lab}: {verdict}" + (f", {outcome.run_dir}" if outcome.run_dir else ""))
    runs = [outcome.run_dir for outcome in outcomes if outcome.ok and outcome.run_dir]
    if len(runs) > 1:
        lines.append(f"To compare them: {shlex.join(['brokerlab', 'compare', *runs])}")
    return "\n".join(lines)


def _start(argv: list[str]) -> "subprocess.Popen[str]":
    # In its own session, a playbook gets Ctrl-C once, from `forward`.
    return subprocess.Popen(
        argv,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        start_new_session=True,
    )


def _note(line: str, outcome: Outcome) -> None:
    if line.startswith(_REPORT_LINE):
        outcome.run_dir = str(Path(line.removeprefix(_REPORT_LINE)).parent)
    if "WAS NOT DESTROYED" in line:
        outcome.not_destroyed = True
    # The watcher tries again after a destroy that failed in the playbook.
    if line == f"brokerlab: all that the lab {outcome.lab} made is removed.":
        outcome.not_destroyed = False
