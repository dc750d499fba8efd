"""One end of a network baseline. It is sent to a host, so: the standard library alone, and Python 3.9.

A server answers once it listens, and a client with its output. An iperf3 ends with the helper that ran it.
"""

from __future__ import annotations

import json
import math
import shutil
import socket
import subprocess
import threading
import time

from brokerlab.remote.server import at_exit, command

STREAMS = 4  # a cloud caps one flow below the link's speed
CONNECT_SECONDS = 5
_MOST_TRIPS = 200
_children: list[subprocess.Popen[str]] = []
_starting = threading.Lock()


@command
def echo_server(address: str, port: int, seconds: float) -> None:
    family = socket.getaddrinfo(address, port)[0][0]
    server = socket.create_server((address, port), family=family)
    threading.Thread(target=_echo, args=[server], daemon=True).start()


def _echo(server: socket.socket) -> None:
    with server:
        connection = server.accept()[0]
    with connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while byte := connection.recv(1):
            connection.sendall(byte)


@command
def echo_client(address: str, port: int, seconds: float) -> str:
    trips: list[float] = []
    with socket.create_connection((address, port), CONNECT_SECONDS) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while len(trips) < _MOST_TRIPS and sum(trips) < seconds:
            start = time.perf_counter()
            connection.sendall(b".")
            if not connection.recv(1):
                raise OSError("the other end hung up")
            trips.append(time.perf_counter() - start)
    return json.dumps(trips)


@command
def iperf3_server(address: str, port: int, seconds: float) -> None:
    server = _iperf3(
        "--server", "--one-off", "--forceflush", "--interval=0", f"--bind={address}", f"--port={port}"
    )
    if not any("listening" in line for line in server.stdout or ()):
        raise OSError(server.communicate()[1])


@command
def iperf3_client(address: str, port: int, seconds: float) -> str:
    output, complaint = _iperf3(
        f"--client={address}",
        f"--port={port}",
        f"--time={math.ceil(seconds)}",
        f"--omit={int(seconds >= 3)}",
        f"--parallel={STREAMS}",
        f"--connect-timeout={CONNECT_SECONDS * 1000}",
        "--json",
    ).communicate()
    if not output:
        raise OSError(complaint)
    return output


def _iperf3(*options: str) -> subprocess.Popen[str]:
    if not shutil.which("iperf3"):
        raise OSError("iperf3 is not installed")
    with _starting:
        pipe = subprocess.PIPE
        _children.append(
            subprocess.Popen(
                ["iperf3", *options], stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, text=True
            )
        )
        return _children[-1]


def _kill_children() -> None:
    # The lock is kept, so that no command still on its way can start one after this.
    _starting.acquire()
    for child in _children:
        child.kill()
        child.wait()


at_exit.append(_kill_children)
