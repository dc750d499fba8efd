"""Free loopback ports for a local lab."""

import contextlib
import secrets
import socket

from brokerlab.errors import LabError

# Below the range from which Linux numbers outgoing connections, so that none can take a stopped node's port.
_PORTS = range(20000, 32000)


def reserve() -> int:
    """A free port that no other lab will pick in the minute that its node has to start.

    The port is left in TIME_WAIT. That fails the plain bind made here, but not Java's.
    """
    for _ in range(1000):
        address = ("127.0.0.1", secrets.choice(_PORTS))
        with contextlib.suppress(OSError), socket.socket() as server:
            server.bind(address)
            server.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            server.listen()
            with socket.create_connection(address, 5):
                server.accept()[0].close()
            return address[1]
    raise LabError(f"No loopback port from {_PORTS.start} to {_PORTS.stop} is free.")
