"""What the hosts' helper finds in use, on files and sockets of the test's own."""

import socket
import struct
from pathlib import Path

import pytest

from brokerlab.production.remote import units
from brokerlab.remote.server import Refused
from brokerlab.rollout.remote import usage


def segment(folder, sizes, base=0, tail=b""):
    """As Kafka writes one, with an index entry after each 4,096 bytes, and zeros after the last."""
    folder.mkdir(exist_ok=True)
    log, index, indexed = bytearray(), bytearray(), 0
    for offset, size in enumerate(sizes):
        if len(log) - indexed > 4096:
            index += struct.pack(">ii", offset, indexed := len(log))
        log += struct.pack(">qi", base + offset, size - 12).ljust(size, b"\1")
    (folder / f"{base:020}.log").write_bytes(log + tail)
    (folder / f"{base:020}.index").write_bytes(index.ljust(65536, b"\0"))


def test_one_large_batch_among_many_small_ones_is_found(tmp_path):
    segment(tmp_path / "my-logs-0", [100] * 9000 + [70_000] + [100] * 9000)
    segment(tmp_path / "my-logs-0", [], base=18001)
    segment(tmp_path / "my-logs-1", [300])
    segment(tmp_path / "preallocated-0", [80, 90], tail=bytes(5000))
    segment(tmp_path / "half-written-0", [80], tail=struct.pack(">qi", 1, 10**6))
    segment(tmp_path / "gone-0.1a-delete", [999])
    segment(tmp_path / "__cluster_metadata-0", [999])
    (tmp_path / "meta.properties").touch()
    by_topic = {"my-logs": 70_000, "preallocated": 90, "half-written": 80}
    assert usage.largest_batches([str(tmp_path)]) == {"by_topic": by_topic, "read": 4, "partitions": 4}


def test_reading_batches_stops_at_its_time_limit_and_says_how_far_it_came(tmp_path, monkeypatch):
    segment(tmp_path / "a-0", [100])
    monkeypatch.setattr(usage, "_SECONDS", -1)
    assert usage.largest_batches([str(tmp_path)]) == {"by_topic": {}, "read": 0, "partitions": 1}


def test_connections_and_maps_are_counted_from_the_kernels_tables(monkeypatch):
    monkeypatch.setattr(usage, "_process", lambda _: Path("/proc/self"))
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()
        with socket.create_connection(address), socket.create_connection(address):
            assert usage.connections("unit", [address[1]]) == {"127.0.0.1": 2}
    assert abs(usage.memory_maps("unit") - len(Path("/proc/self/maps").read_text().splitlines())) < 10


def test_an_ipv4_client_of_an_ipv6_socket_goes_by_its_ipv4_address():
    words = "".join(f"{word:08X}" for word in struct.unpack("=4I", bytes(10) + b"\xff\xff\x0a\0\0\7"))
    assert usage.count_connections([f"head\n0: {words}:2384 {words}:9999 01"], [9092]) == {"10.0.0.7": 1}


def test_the_kept_heap_leaves_out_eden():
    used = {"0.space.0": 1000, "0.space.1": 20, "0.space.2": 0, "1.space.0": 300}
    counters = b"\xca\xfe\xc0\xc0\1".ljust(24, b"\0") + struct.pack("<ii", 32, len(used))
    for space, size in used.items():
        name = f"sun.gc.generation.{space}.used".encode()
        counters += struct.pack("<iii4si44sq", 72, 20, 0, b"J", 64, name, size)
    assert usage.kept_in(counters) == 320
    with pytest.raises(Refused, match="do not give"):
        usage.kept_in(b"")


def test_agents_of_configuration_management_are_told_from_their_servers():
    agents = ["cf-execd.service", "chef-client.timer", "cinc-client.service", "puppet.service"]
    others = ["puppetserver.service", "salt-master.service", "ssh.service"]
    listing = "".join(f"{name} loaded active running A unit\n" for name in [*agents, *others])
    assert units.agents_in(listing, puppet_disabled=False) == agents
    assert units.agents_in(listing, puppet_disabled=True) == agents[:-1]
