"""Network namespaces with no route out: a bridge in one, and a veth from it to each guest's."""

import contextlib
import os
import signal
from pathlib import Path

import psutil

from tests.support.shell import sh


def path_of(namespace):
    return Path("/run/netns", namespace)


def _ip(namespace, *commands):
    sh("ip", "-netns", namespace, "-batch", "-", input="\n".join(commands) + "\n")


def create_hub(hub, address):
    sh("ip", "netns", "add", hub)
    _ip(hub, "link set lo up", "link add br0 type bridge", f"addr add {address} dev br0", "link set br0 up")


def create_spoke(hub, namespace, port, address):
    sh("ip", "netns", "add", namespace)
    _ip(hub, f"link add {port} type veth peer name eth0 netns {namespace}", f"link set {port} master br0 up")
    _ip(namespace, "link set lo up", f"addr add {address} dev eth0", "link set eth0 up")


def limit(namespace, link, bytes_per_s):
    shaped = ["tbf", "rate", f"{bytes_per_s}bps", "burst", "256k", "latency", "50ms"]
    sh(
        "tc",
        "-netns",
        namespace,
        "qdisc",
        "replace",
        "dev",
        link,
        "root",
        *(shaped if bytes_per_s else ["pfifo"]),
    )


def remove(namespace):
    """Delete a namespace, and end what was left running in it, such as SSH's shared connections."""
    if not path_of(namespace).exists():
        return
    callers = {os.getpid(), *(parent.pid for parent in psutil.Process().parents())}
    for pid in set(map(int, sh("ip", "netns", "pids", namespace).split())) - callers:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    sh("ip", "netns", "delete", namespace)
