"""Holding a lowered limit against what is in use now."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from brokerlab import formatting as fmt
from brokerlab.errors import LabError
from brokerlab.kafka.admin import GroupSessions
from brokerlab.kafka.safety import listed
from brokerlab.kafka_keys import risk, synonyms
from brokerlab.rollout import jvm, risky
from brokerlab.rollout.model import Change
from brokerlab.rollout.plan import HEADROOM, Facts

# A collector needs room to work in, and requests need some however little the broker keeps.
_HEAP_HEADROOM, _LEAST_HEAP_ROOM = 1.5, 128 << 20
_PER_ADDRESS, _OVERRIDES = "max.connections.per.ip", "max.connections.per.ip.overrides"


class Usage(Protocol):
    """Each method raises LabError if it cannot find out."""

    def on_host(self, facts: Facts, command: str, /, **args: Any) -> Any:
        """A command of remote/usage.py."""

    def groups(self, with_timeouts: bool) -> Sequence[GroupSessions]: ...

    def inheriting(self, key: str, topics: Sequence[str]) -> Sequence[str]:
        """Those of `topics` that take the brokers' `key`."""


@dataclass(frozen=True)
class Finding:
    fits: bool | None  # None if what is in use is not known
    sentence: str


@dataclass(frozen=True)
class _Case:
    change: Change
    facts: Facts
    usage: Usage
    after: Mapping[str, str | None]  # the node's settings once the plan is carried out

    @property
    def limit(self) -> int:
        return jvm.size(self.change.after) or 0


def is_checked(change: Change) -> bool:
    return risk.plain_key(risky.key_of(change)) in _CHECKS


def check(change: Change, planned: Sequence[Change], facts: Facts, usage: Usage) -> Finding:
    """`change` is one of `planned`, and `is_checked`."""
    after: dict[str, str | None] = {**facts.process.settings}
    after |= {key: setting.value for key, setting in facts.settings.items() if setting.value is not None}
    after |= {each.key: each.after for each in planned}
    try:
        return _CHECKS[risk.plain_key(risky.key_of(change))](_Case(change, facts, usage, after))
    except LabError as error:
        return Finding(None, fmt.sentence(f"What is in use could not be found out: {error}"))


def _with_room(limit: int, used: int, sentence: str) -> Finding:
    fits = limit >= HEADROOM * used
    return Finding(fits, sentence if fits else f"{sentence} It takes {HEADROOM:g} times that to leave room.")


def _batches(case: _Case) -> Finding:
    found = case.usage.on_host(case.facts, "largest_batches", log_dirs=case.facts.node.log_dirs)
    largest, key = found["by_topic"], case.change.key
    over = sorted((topic for topic in largest if largest[topic] > case.limit), key=lambda t: (-largest[t], t))
    if key in synonyms.TOPIC_KEYS:
        inheriting = set(case.usage.inheriting(key, over))
        largest = {topic: size for topic, size in largest.items() if topic in inheriting or topic not in over}
        over = [topic for topic in over if topic in inheriting]
    if over:
        sizes = listed(f"{topic} ({largest[topic]:,} bytes)" for topic in over)
        return Finding(False, f"These topics have recent record batches that are larger: {sizes}.")
    most = max(largest.values(), default=0)
    sentence = f"The largest recent record batch that it would apply to is {most:,} bytes."
    sure = key != "socket.request.max.bytes"
    if not sure:
        sentence += " A request can hold a batch for each partition, and requests were not measured."
    if found["read"] < found["partitions"]:
        return Finding(None, f"{sentence} Only {found['read']:,} of {found['partitions']:,} logs were read.")
    return Finding(True if sure else None, sentence)


def _ports(case: _Case) -> list[int]:
    """Those that the limit covers. A combined node's controller counts its own connections apart."""
    if case.change.section == "zookeeper":
        return [int(port) for name in ("clientPort", "secureClientPort") if (port := case.after.get(name))]
    listeners = re.findall(r"([^,\s]+)://[^,]*:(\d+)", case.after.get("listeners") or "PLAINTEXT://:9092")
    if named := re.match(r"listener\.name\.([^.]+)\.", case.change.key):
        return [int(port) for name, port in listeners if name.lower() == named[1].lower()]
    controllers = re.findall(r"[^,\s]+", (case.after.get("controller.listener.names") or "").lower())
    return [int(port) for name, port in listeners if name.lower() not in controllers]


def _open_connections(case: _Case) -> dict[str, int]:
    return dict(case.usage.on_host(case.facts, "connections", unit=case.facts.node.unit, ports=_ports(case)))


def _connections(case: _Case) -> Finding:
    total = sum(_open_connections(case).values())
    return _with_room(case.limit, total, f"It has {fmt.count(total, 'connection')} open.")


def _connections_per_address(case: _Case) -> Finding:
    pairs = dict(re.findall(r"([^,\s]+):(\d+)\s*(?:,|$)", case.after.get(_OVERRIDES) or ""))
    resolved = case.usage.on_host(case.facts, "addresses", names=list(pairs)) if pairs else {}
    own = {address: int(pairs[name]) for name, address in resolved.items()}
    default = int(case.after.get(_PER_ADDRESS) or 2**31) if case.change.key == _OVERRIDES else case.limit
    counts = _open_connections(case)
    if case.change.key != _OVERRIDES:
        counts = {address: count for address, count in counts.items() if address not in own}
    most_first = sorted(counts, key=lambda address: (-counts[address], address))
    if over := [address for address in most_first if own.get(address, default) < HEADROOM * counts[address]]:
        shown = listed(f"{address} ({counts[address]:,})" for address in over)
        return Finding(
            False, f"These addresses have too many connections open to leave room for more: {shown}."
        )
    return Finding(
        True, f"The most connections open from one address is {max(counts.values(), default=0):,}."
    )


def _sessions(case: _Case) -> Finding:
    is_upper = case.change.key == "group.max.session.timeout.ms"
    groups = case.usage.groups(with_timeouts=True)
    pick = max if is_upper else min
    asked = {group.name: pick(group.session_timeouts_ms) for group in groups if group.session_timeouts_ms}
    unknown = sorted(group.name for group in groups if group.session_timeouts_ms is None)
    gap = f" The timeouts of these groups could not be found out: {listed(unknown)}." if unknown else ""
    if shut_out := [name for name, ms in asked.items() if (ms > case.limit if is_upper else ms < case.limit)]:
        shown = listed(f"{name} ({asked[name]:,} ms)" for name in sorted(shut_out))
        return Finding(False, f"It would shut out these groups, by their session.timeout.ms: {shown}.{gap}")
    if asked:
        extreme = "longest" if is_upper else "shortest"
        gap = f"The {extreme} session.timeout.ms of a group's member is {pick(asked.values()):,}.{gap}"
    return Finding(None if unknown else True, gap.strip() or "No member of a group sets its own timeout now.")


def _group_size(case: _Case) -> Finding:
    classic = case.change.key == "group.max.size"
    groups = case.usage.groups(with_timeouts=False)
    sizes = {group.name: group.members for group in groups if group.classic == classic}
    if over := sorted(name for name in sizes if sizes[name] > case.limit):
        return Finding(
            False, f"These groups have more members: {listed(f'{n} ({sizes[n]:,})' for n in over)}."
        )
    return Finding(True, f"The largest such group has {fmt.count(max(sizes.values(), default=0), 'member')}.")


def _heap(case: _Case) -> Finding:
    kept = case.usage.on_host(case.facts, "kept_heap", unit=case.facts.node.unit)
    sentence = f"{kept >> 20:,} MiB of its heap has outlived a collection, though some may be garbage by now."
    needed = math.ceil(max(_HEAP_HEADROOM * kept, kept + _LEAST_HEAP_ROOM) / 2**20)
    return Finding(case.limit >> 20 >= needed, f"{sentence} With room to work in, it needs {needed:,} MiB.")


def _maps(case: _Case) -> Finding:
    maps = case.usage.on_host(case.facts, "memory_maps", unit=case.facts.node.unit)
    return _with_room(case.limit, maps, f"The broker has {fmt.count(maps, 'memory map')}.")


def _open_files(case: _Case) -> Finding:
    return _with_room(case.limit, case.facts.open_files, f"{case.facts.open_files:,} files are open.")


def _host_open_files(case: _Case) -> Finding:
    files = case.usage.on_host(case.facts, "host_open_files")
    return _with_room(case.limit, files, f"{files:,} files are open on the host.")


_CHECKS: dict[str, Callable[[_Case], Finding]] = {
    "message.max.bytes": _batches,
    "socket.request.max.bytes": _batches,
    "log.segment.bytes": _batches,
    "max.connections": _connections,
    _PER_ADDRESS: _connections_per_address,
    _OVERRIDES: _connections_per_address,
    "maxClientCnxns": _connections_per_address,
    "group.max.session.timeout.ms": _sessions,
    "group.min.session.timeout.ms": _sessions,
    "group.max.size": _group_size,
    "group.consumer.max.size": _group_size,
    "heap": _heap,
    "vm.max_map_count": _maps,
    "nofile": _open_files,
    "fs.nr_open": _open_files,
    "fs.file-max": _host_open_files,
}
