"""Whether a node is serving yet. The health of its cluster is judged on the control machine."""

from __future__ import annotations

import contextlib
import socket
import ssl
import struct
import time
from collections.abc import Callable
from typing import Any

from .cluster_host import HostError

# Metadata, version 4, with no client id and for no topics.
_ASK_FOR_BROKERS = struct.pack(">ihhihi?", 15, 3, 4, 1, -1, 0, False)


class StillWaiting(HostError):
    """The time ran out."""


def wait_until(problem: Callable[[], str | None], seconds: float, what: str) -> None:
    """Return once `problem` finds none."""
    deadline, pause = time.monotonic() + seconds, 0.1
    while found := problem():
        if time.monotonic() > deadline:
            raise StillWaiting(f"Waited {seconds:g} s for {what}, but {found}.")
        time.sleep(pause)
        pause = min(pause * 1.2, 0.5)


def ask_zookeeper(address: str, port: int, word: str) -> str:
    """The answer to one of ZooKeeper's four-letter words."""
    with socket.create_connection((address, port), 5) as connection, connection.makefile("rb") as stream:
        connection.sendall(word.encode())
        return stream.read().decode(errors="replace")


def registered_brokers(address: str, port: int, tls: dict[str, str] | None) -> list[int]:
    """As one broker knows them. `tls` has the paths `ca` and `identity`."""
    with contextlib.ExitStack() as stack:
        connection = stack.enter_context(socket.create_connection((address, port), 10))
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            context.load_verify_locations(tls["ca"])
            context.load_cert_chain(tls["identity"])
            connection = stack.enter_context(context.wrap_socket(connection, server_hostname=address))
        connection.sendall(_ASK_FOR_BROKERS)
        reply = stack.enter_context(connection.makefile("rb"))

        def take(layout: str) -> tuple[int, ...]:
            return struct.unpack(layout, reply.read(struct.calcsize(layout)))

        brokers = []
        _size, correlation, _throttle, count = take(">iiii")
        for _ in range(count if correlation == 1 else 0):
            broker, host_length = take(">ih")
            _port, rack_length = take(f">{max(0, host_length)}xih")
            reply.read(max(0, rack_length))
            brokers.append(broker)
        return brokers


class Health:
    """The readiness probes of a host, from the `peers` in its record."""

    def __init__(self, peers: dict[str, Any]) -> None:
        self.node_id: int = peers["node_id"]
        self.zookeeper_id: int = peers["zookeeper_id"]
        self.brokers, self.controllers, self.zookeepers = (
            {node: (address, port) for node, address, port in peers[kind]}
            for kind in ("brokers", "controllers", "zookeepers")
        )
        self._tls = peers["tls"]

    def own_problem(self, service: str) -> str | None:
        """Why this host's service is not serving yet."""
        if service == "zookeeper":
            return None if self.zookeeper_mode(self.zookeeper_id) else "it has not joined the ensemble"
        try:
            if self.node_id in self.brokers:
                registered = self.node_id in registered_brokers(*self.brokers[self.node_id], self._tls)
                return None if registered else "it has not registered with the controller"
            socket.create_connection(self.controllers[self.node_id], 5).close()
        except (OSError, struct.error) as error:
            return f"it does not answer ({error})"
        return None

    def ensemble_problem(self) -> str | None:
        absent = (node for node in self.zookeepers if not self.zookeeper_mode(node))
        return next((f"ZooKeeper {node} does not answer, or is not in the ensemble" for node in absent), None)

    def old_session_problem(self) -> str | None:
        """A broker that starts while ZooKeeper still holds a killed one's registration exits at once."""
        for address, port in self.zookeepers.values():
            with contextlib.suppress(OSError):
                ephemerals = ask_zookeeper(address, port, "dump").split()
                if any(path.endswith(f"/brokers/ids/{self.node_id}") for path in ephemerals):
                    return "ZooKeeper still holds this broker's last session"
        return None

    def zookeeper_mode(self, node: int) -> str | None:
        """Leader, follower or standalone; None if it is not serving."""
        try:
            lines = ask_zookeeper(*self.zookeepers[node], "srvr").splitlines()
        except OSError:
            return None
        return next((line.partition(": ")[2] for line in lines if line.startswith("Mode: ")), None)
