"""The four requests of Kafka's protocol that deploying needs.

Hosts have only Python's standard library, and each of Kafka's own tools takes seconds to start.
Brokers from 3.9 on accept all of these versions.
"""

from __future__ import annotations

import socket
import ssl
import struct
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

_METADATA, _DESCRIBE_CONFIGS, _ALTER_CONFIGS, _DESCRIBE_QUORUM = (3, 7), (32, 2), (44, 0), (55, 1)
_BROKER_RESOURCE = 4
_SOURCES = {2: "dynamic", 3: "dynamic cluster-wide", 4: "file", 5: "default"}
_TIMEOUT = 10
_LARGEST_REPLY = 256 * 2**20


class WireError(OSError):
    """The peer's answer was an error, or not Kafka's."""


class Partition(NamedTuple):
    name: str
    leader: int
    replicas: list[int]
    in_sync: list[int]


class Metadata(NamedTuple):
    cluster_id: str
    brokers: list[int]
    # In KRaft mode this is any broker, and not the active controller.
    controller: int
    partitions: list[Partition]


class Quorum(NamedTuple):
    leader: int
    # When each voter last had the whole log, in milliseconds on the leader's clock.
    caught_up: dict[int, int]


class Setting(NamedTuple):
    # None if it is unset or secret.
    value: str | None
    source: str


class _Reply:
    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, 0

    def take(self, size: int) -> bytes:
        if self._at + size > len(self._data):
            raise WireError("the reply was cut short")
        self._at += size
        return self._data[self._at - size : self._at]

    def number(self, size: int = 4) -> int:
        return int.from_bytes(self.take(size), "big", signed=True)

    def varint(self) -> int:
        byte = self.take(1)[0]
        return byte if byte < 0x80 else byte & 0x7F | self.varint() << 7

    def text(self) -> str | None:
        size = self.number(2)
        return None if size < 0 else self.take(size).decode(errors="replace")

    def array(self, item: Callable[[], T]) -> list[T]:
        return [item() for _ in range(self.number())]

    def skip_tags(self) -> None:
        for _ in range(self.varint()):
            self.varint()
            self.take(self.varint())

    def check_error(self, what: str, with_message: bool = False) -> None:
        code = self.number(2)
        message = self.text() if with_message else None
        if code:
            raise WireError(f"{what} gave Kafka's error {code}" + (f": {message}" if message else ""))


def _text(value: str) -> bytes:
    data = value.encode()
    return struct.pack(">h", len(data)) + data


class Broker:
    """One broker's listener. `tls` has the paths `ca` and `identity`, or is None."""

    def __init__(self, address: str, port: int, tls: dict[str, Any] | None) -> None:
        self._address, self._port, self._tls = address, port, tls

    def metadata(self) -> Metadata:
        reply = self._ask(_METADATA, struct.pack(">i?", -1, False))
        reply.number()
        brokers = reply.array(lambda: (reply.number(), reply.text(), reply.number(), reply.text())[0])
        cluster_id, controller, partitions = reply.text() or "", reply.number(), []
        for _ in range(reply.number()):
            reply.check_error("listing a topic")
            topic = reply.text()
            reply.take(1)
            for _ in range(reply.number()):
                reply.take(2)  # an error here shows in the leader and the replicas too
                index, leader, _epoch = reply.number(), reply.number(), reply.number()
                replicas, in_sync, _offline = (reply.array(reply.number) for _ in range(3))
                partitions.append(Partition(f"{topic}-{index}", leader, replicas, in_sync))
        return Metadata(cluster_id, brokers, controller, partitions)

    def quorum(self) -> Quorum:
        topic = b"__cluster_metadata"
        # No header tags; one topic; its partition 0; no tags on the partition, the topic or the request.
        reply = self._ask(_DESCRIBE_QUORUM, bytes([0, 2, len(topic) + 1, *topic, 2, 0, 0, 0, 0, 0, 0, 0]))
        reply.skip_tags()
        reply.check_error("describing the quorum")
        reply.varint()
        reply.take(reply.varint() - 1)
        reply.varint()
        reply.number()
        reply.check_error("describing the quorum")
        leader, _epoch, _high_watermark = reply.number(), reply.number(), reply.number(8)
        caught_up = {}
        for _ in range(reply.varint() - 1):
            voter, _end_offset, _last_fetch = reply.number(), reply.number(8), reply.number(8)
            caught_up[voter] = reply.number(8)
            reply.skip_tags()
        return Quorum(leader, caught_up)

    def settings(self, node_id: int) -> dict[str, Setting]:
        resource = struct.pack(">ib", 1, _BROKER_RESOURCE) + _text(str(node_id))
        reply = self._ask(_DESCRIBE_CONFIGS, resource + struct.pack(">i?", -1, False))
        reply.take(8)
        reply.check_error("describing the settings", with_message=True)
        reply.take(1)
        reply.text()
        found = {}
        for _ in range(reply.number()):
            key, value, _read_only, source = reply.text(), reply.text(), reply.take(1), reply.number(1)
            reply.take(1)
            reply.array(lambda: (reply.text(), reply.text(), reply.take(1)))
            found[key or ""] = Setting(value, _SOURCES.get(source, "unknown"))
        return found

    def set_cluster_wide(self, key: str, value: str) -> None:
        resource = struct.pack(">ib", 1, _BROKER_RESOURCE) + _text("")
        change = struct.pack(">i", 1) + _text(key) + b"\0" + _text(value)
        reply = self._ask(_ALTER_CONFIGS, resource + change + b"\0")
        reply.take(8)
        reply.check_error(f"setting {key}", with_message=True)

    def _ask(self, api: tuple[int, int], body: bytes) -> _Reply:
        request = struct.pack(">hhi", *api, 1) + _text("brokerlab") + body
        with self._connect() as connection, connection.makefile("rb") as stream:
            connection.sendall(struct.pack(">i", len(request)) + request)
            size = _Reply(stream.read(4)).number()
            if not 4 <= size <= _LARGEST_REPLY:
                raise WireError("the reply is not Kafka's")
            reply = _Reply(stream.read(size))
        if reply.number() != 1:
            raise WireError("the reply is not Kafka's")
        return reply

    def _connect(self) -> socket.socket:
        if not self._tls:
            return socket.create_connection((self._address, self._port), _TIMEOUT)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(self._tls["ca"])
        context.load_cert_chain(self._tls["identity"])
        with socket.create_connection((self._address, self._port), _TIMEOUT) as plain:
            return context.wrap_socket(plain, server_hostname=self._address)
