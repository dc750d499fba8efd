"""Throughput and round trip from one host to another. A server lives for one test, on one address."""

import json
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from brokerlab.baseline import parse, peer
from brokerlab.baseline.plan import Settings
from brokerlab.lab.cluster import Host
from brokerlab.remote.ssh import Connection
from brokerlab.results.model import Baseline

_BOOTSTRAP = "import json,sys;exec(json.loads(sys.stdin.readline()))  # brokerlab baseline"
_GRACE_SECONDS = 45
# By the name in `baseline_tools`: the tool and job in run.json, the ends in peer.py, and the method.
_TESTS = {
    "round_trip": ("tcp", "round_trip", "echo", "the median, of one byte there and back"),
    "iperf3": ("iperf3", "throughput", "iperf3", f"{peer.STREAMS} streams, as received"),
}


@dataclass(frozen=True)
class End:
    host: Host
    reach: Connection
    python: str
    outside: bool = (
        False  # in another network, where a broker's private address is someone else's or nobody's
    )


def measure(sender: End, receiver: End, settings: Settings) -> list[Baseline]:
    rows = []
    for name, (tool, job, ends, method) in _TESTS.items():
        if name in settings.tools:
            output, fault = _exchange(ends, sender, receiver, settings)
            outcome = {"tool": tool, "job": job, "target": receiver.host.name, "output": output}
            rows += parse.rows(sender.host.name, {**outcome, "note": fault or method})
    return rows


def _exchange(ends: str, sender: End, receiver: End, settings: Settings) -> tuple[str | None, str]:
    """The client's output, or why there is none."""
    if sender.outside:
        return None, f"{sender.host.name} is outside the brokers' network, and may reach only Kafka's port"
    arguments = [receiver.host.address, str(settings.port), str(settings.test_seconds)]
    limit = settings.test_seconds + _GRACE_SECONDS
    with _running(receiver, [f"{ends}_server", *arguments], limit) as server:
        assert server.stdout
        if not any("listening" in line for line in server.stdout):
            return None, f"no server on {receiver.host.name}, port {settings.port}: {_complaint(server)}"
        with _running(sender, [f"{ends}_client", *arguments], limit) as client:
            assert client.stdout
            lines = list(client.stdout)
            # A login script may print something first.
            first = next((n for n, line in enumerate(lines) if line.startswith(("{", "["))), None)
            if first is None:
                return None, f"{sender.host.name} to port {settings.port}: {_complaint(client)}"
            return "".join(lines[first:]), ""


def _complaint(process: subprocess.Popen[str]) -> str:
    assert process.stderr
    return " ".join(process.stderr.read().split())[-300:] or "it timed out"


@contextmanager
def _running(end: End, arguments: list[str], seconds: float) -> Iterator[subprocess.Popen[str]]:
    command = end.reach.command([end.python, "-I", "-c", _BOOTSTRAP, *arguments])
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=pipe, text=True, errors="replace"
    ) as process:
        assert process.stdin
        limit = threading.Timer(seconds, process.kill if not end.reach.local else process.stdin.close)
        limit.start()
        try:
            with suppress(BrokenPipeError):
                print(json.dumps(Path(peer.__file__).read_text()), file=process.stdin, flush=True)
            yield process
        finally:
            with suppress(BrokenPipeError):
                process.stdin.close()
            process.wait()
            limit.cancel()
