"""One end of a network baseline. It is sent to a host, so: the standard library alone, and Python 3.9.

A server prints a line when it listens. Either end stops, with its iperf3, when stdin closes.
"""

from __future__ import annotations

import json
import math
import os
import shutil
import socket
import subprocess
import sys
import threading
import time

STREAMS = 4  # a cloud caps one flow below the link's speed
CONNECT_SECONDS = 5
_MOST_TRIPS = 200
_children: list[subprocess.Popen[str]] = []


def echo_server(address: str, port: int, seconds: float) -> None:
    family = socket.getaddrinfo(address, port)[0][0]
    with socket.create_server((address, port), family=family) as server:
        print("listening", flush=True)
        connection = server.accept()[0]
    with connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while byte := connection.recv(1):
            connection.sendall(byte)


def echo_client(address: str, port: int, seconds: float) -> None:
    trips: list[float] = []
    with socket.create_connection((address, port), CONNECT_SECONDS) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while len(trips) < _MOST_TRIPS and sum(trips) < seconds:
            start = time.perf_counter()
            connection.sendall(b".")
            if not connection.recv(1):
                raise OSError("the other end hung up")
            trips.append(time.perf_counter() - start)
    print(json.dumps(trips))


def iperf3_server(address: str, port: int, seconds: float) -> None:
    _iperf3("--server", "--one-off", "--forceflush", "--interval=0", f"--bind={address}", f"--port={port}")


def iperf3_client(address: str, port: int, seconds: float) -> None:
    _iperf3(
        f"--client={address}",
        f"--port={port}",
        f"--time={math.ceil(seconds)}",
        f"--omit={int(seconds >= 3)}",
        f"--parallel={STREAMS}",
        f"--connect-timeout={CONNECT_SECONDS * 1000}",
        "--json",
    )


def _iperf3(*options: str) -> None:
    if not shutil.which("iperf3"):
        raise OSError("iperf3 is not installed")
    _children.append(subprocess.Popen(["iperf3", *options], stdin=subprocess.DEVNULL, text=True))
    _children[0].wait()


def _stop_with_stdin() -> None:
    while os.read(0, 1):
        pass
    for child in _children:
        child.kill()
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_stop_with_stdin, daemon=True).start()
    ends = {end.__name__: end for end in (echo_server, echo_client, iperf3_server, iperf3_client)}
    try:
        ends[sys.argv[1]](sys.argv[2], int(sys.argv[3]), float(sys.argv[4]))
    except OSError as error:
        sys.exit(str(error))
