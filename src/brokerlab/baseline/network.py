"""Throughput and round trip from one host to another. A server lives for one test, on one address."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from brokerlab.baseline import parse, peer
from brokerlab.baseline.plan import Settings
from brokerlab.errors import LabError
from brokerlab.lab.cluster import Host
from brokerlab.remote.helpers import Helpers, Program
from brokerlab.remote.ssh import Connection
from brokerlab.results.model import Baseline

_PEER = Program("baseline", [(peer.__name__, Path(peer.__file__))], overlap=True)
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
    args = {"address": receiver.host.address, "port": settings.port, "seconds": settings.test_seconds}
    steps = [
        (receiver, f"{ends}_server", f"no server on {receiver.host.name}, port {settings.port}"),
        (sender, f"{ends}_client", f"{sender.host.name} to port {settings.port}"),
    ]
    with ExitStack() as running:
        for end, command, failure in steps:
            name = end.host.name
            helpers = running.enter_context(Helpers(_PEER, settings.test_seconds + _GRACE_SECONDS))
            try:
                reply = helpers.start(name, end.reach, end.python, _PEER.first_line(command, **args))
                output = helpers.wait(name, reply)
            except LabError as error:
                return None, f"{failure}: {' '.join(str(error).removeprefix(f'{name}:').split())}"
    return output, ""
