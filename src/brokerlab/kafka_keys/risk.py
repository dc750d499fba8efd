"""What a change of each setting can do to a cluster. risk.tsv gives every key one of the rules here."""

import math
import re
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path


class Risk(StrEnum):
    SAFE = "safe"
    REFUSES_CLIENTS = "can refuse clients"
    LOSES_DATA = "can lose data"  # or cannot be undone


@dataclass(frozen=True)
class Effect:
    risk: Risk = Risk.SAFE
    reason: str = ""


@dataclass(frozen=True)
class Rule:
    """Off is lower than on. Values that have no order count as both lower and higher."""

    lower: Effect = Effect()
    higher: Effect = Effect()
    unlimited: str = ""  # a pattern for the values that mean no limit


def _loses(reason: str) -> Effect:
    return Effect(Risk.LOSES_DATA, reason)


def _refuses(reason: str) -> Effect:
    return Effect(Risk.REFUSES_CLIENTS, reason)


def _either_way(effect: Effect) -> Rule:
    return Rule(effect, effect)


_NEGATIVE = r"-\d+"
_OVER_LIMIT = _refuses("clients that need more than the new limit are refused")
_UNKNOWN = _either_way(_refuses("brokerlab does not know it, so cannot say that it is safe"))
_RULES = {
    "safe": Rule(),
    # Refusing clients.
    "upper limit": Rule(lower=_OVER_LIMIT, unlimited=_NEGATIVE),
    "upper limit, 0 is none": Rule(lower=_OVER_LIMIT, unlimited="0"),
    "lower limit": Rule(higher=_refuses("clients that ask for less than the new limit are refused")),
    "timeout": Rule(
        lower=_refuses("a shorter timeout drops clients or nodes that are only slow"), unlimited=_NEGATIVE
    ),
    "heartbeat": Rule(higher=_refuses("with rarer heartbeats, sessions can expire")),
    "failover": Rule(
        _refuses("a shorter timeout drops nodes that are only slow"),
        _refuses("clients wait longer on a node that has failed"),
    ),
    "feature": Rule(lower=_refuses("clients that rely on it fail once it is off")),
    "protocol": _either_way(_refuses("clients or nodes that rely on the old value can fail")),
    "security": _either_way(_refuses("clients or nodes can fail to connect or log in")),
    "plugin": _either_way(_refuses("a plugin can refuse requests, or keep the node from starting")),
    "segments": Rule(
        lower=_refuses("smaller segments take more open files and maps, and no batch may be larger than one")
    ),
    "index": Rule(
        lower=_refuses("a full index ends its segment early, and can stop a follower from catching up")
    ),
    "resource": Rule(lower=_refuses("a broker that runs out of it fails"), unlimited=_NEGATIVE),
    "clean shutdown": Rule(lower=_refuses("a broker then stops without handing over its partitions")),
    "blocks writes": _either_way(_refuses("writes can fail or stall")),
    # Losing data.
    "retention": Rule(lower=_loses("records beyond the new limit are deleted"), unlimited=_NEGATIVE),
    "cleanup policy": Rule(higher=_loses("the added policy deletes records that are kept today")),
    "cleaner": Rule(
        _refuses("compacted topics grow until the disk is full"),
        _loses("compaction starts, and deletes each key's older records"),
    ),
    "compaction": Rule(lower=_loses("compaction deletes each key's older records sooner")),
    "tombstones": Rule(lower=_loses("tombstones go sooner, so a slow consumer misses deletions")),
    "unclean election": Rule(higher=_loses("a replica that lacks acknowledged records can become leader")),
    "copies": Rule(
        _loses("writes are acknowledged with fewer copies, so fewer failures can lose them"),
        _refuses("writes or new topics are refused when there are too few replicas"),
        unlimited="-1",
    ),
    "offsets": Rule(lower=_loses("idle groups lose their committed offsets sooner")),
    "producer state": Rule(lower=_loses("idle producers are forgotten sooner, so retries can be duplicated")),
    "deliveries": Rule(lower=_loses("a share group gives up on a record after fewer deliveries")),
    "flush": Rule(higher=_loses("more acknowledged writes are unsynced when the power fails")),
    "sync": Rule(lower=_loses("a power cut can lose writes that were acknowledged")),
    "timestamps": _either_way(_loses("records keep the other kind of timestamp, and retention goes by it")),
    "internal partitions": _either_way(
        _loses("the topic keeps the count that it is made with, and state is looked up by that count")
    ),
    "format": _either_way(_loses("what is written in the new format cannot be taken back")),
    "one way": Rule(
        _loses("what was written while it was on can become unreadable"),
        _loses("what is written while it is on stays after it is turned off"),
    ),
    "history": Rule(lower=_loses("older metadata logs and snapshots are deleted"), unlimited=_NEGATIVE),
    "purge": Rule(higher=_loses("older snapshots and transaction logs are deleted")),
    "deletion": Rule(
        _refuses("requests to delete a topic are refused"), _loses("clients can then delete topics")
    ),
    "remote storage": _either_way(_loses("records in remote storage can be deleted or become unreadable")),
    "remote deletion": Rule(higher=_loses("records are deleted from remote storage, or never copied there")),
    "identity": _either_way(_loses("the node can lose track of its data or its cluster")),
    "stored secrets": _either_way(_loses("secrets that are stored can no longer be decrypted")),
    "unsafe mount": _either_way(_loses("a crash or a power cut can lose or corrupt written data")),
}
_SWITCH = {"false": 0.0, "no": 0.0, "true": 1.0, "yes": 1.0}


def of_key(section: str, key: str) -> Risk:
    """The worst that a change of this key can do."""
    return _effect_of_key(section, key).risk


def of_change(section: str, key: str, before: str | None, after: str | None) -> Risk:
    """What this change can do. None is a value that is not known, and is taken for the worst."""
    return _effect(section, key, before, after).risk


def reason(section: str, key: str, before: str | None = None, after: str | None = None) -> str:
    """Why the change is not safe, as a clause; empty if it is. With no values, for the key's worst."""
    return _effect(section, key, before, after).reason


def is_known(section: str, key: str, value: str | None = None) -> bool:
    """False for a plugin's key, and for a `value` of mount_options with an option that has no class."""
    if (section, key) == ("disk", "mount_options"):
        return all(_rule("mount", option) is not _UNKNOWN for option in _options(value))
    return _rule(section, key) is not _UNKNOWN


def keys(section: str) -> list[str]:
    """Those that the table classes. Mount options are the section `mount`."""
    return [key for its_section, key in table() if its_section == section]


def plain_key(key: str) -> str:
    """The broker's key that `listener.name.NAME.KEY` or `listener.name.NAME.MECHANISM.KEY` sets."""
    if not key.startswith("listener.name."):
        return key
    parts = key.split(".")
    tails = (".".join(parts[start:]) for start in range(3, len(parts)))
    return next((tail for tail in tails if ("broker", tail) in table()), key)


@cache
def table() -> dict[tuple[str, str], str]:
    """The name of each key's rule, by section and key."""
    lines = Path(__file__).with_name("risk.tsv").read_text(encoding="utf-8").splitlines()[1:]
    return {(section, key): rule for section, key, rule in (line.split("\t") for line in lines)}


def _rule(section: str, key: str) -> Rule:
    name = table().get((section, plain_key(key)))
    if section == "mount":
        name = name or table().get((section, key.partition("=")[0] + "="))
    if section == "jvm":
        # The other flags tune the JVM, which is started with them before any broker is.
        name = name or ("plugin" if re.match(r"flags$|-(D|javaagent|agent|Xboot)", key) else "safe")
    return _RULES[name] if name else _UNKNOWN


def _effect_of_key(section: str, key: str) -> Effect:
    if (section, key) == ("disk", "mount_options"):
        return _RULES["unsafe mount"].lower
    rule = _rule(section, key)
    return _worst([rule.lower, rule.higher])


def _effect(section: str, key: str, before: str | None, after: str | None) -> Effect:
    if before is None and after is None:
        return _effect_of_key(section, key)
    if before == after:
        return Effect()
    if (section, key) == ("disk", "mount_options"):
        return _mount_effect(before, after)
    rule = _rule(section, key)
    lower, higher = _directions(rule, before, after)
    return _worst([rule.lower] * lower + [rule.higher] * higher)


def _mount_effect(before: str | None, after: str | None) -> Effect:
    if after is None:
        return _effect_of_key("disk", "mount_options")
    effects = {option: _rule("mount", option).higher for option in sorted(_options(after) - _options(before))}
    return _worst([Effect(each.risk, f"{name}: {each.reason}") for name, each in effects.items()])


def _directions(rule: Rule, before: str | None, after: str | None) -> tuple[bool, bool]:
    """Whether the change may be to a lower value, and whether it may be to a higher."""
    if rule is _RULES["cleanup policy"]:
        return False, after is None or bool(_options(after) - _options(before))
    old, new = _amount(rule, before), _amount(rule, after)
    if rule is _RULES["purge"]:
        old, new = (None if hours is None else float(hours > 0) for hours in (old, new))
    if old is not None and new is not None:
        return new < old, new > old
    if before is None and new is not None:
        is_on = _SWITCH.get(str(after).strip().lower()) == 1
        return not is_on and new != math.inf, new != 0
    return True, True


def _amount(rule: Rule, value: str | None) -> float | None:
    text = (value or "").strip().lower()
    if rule.unlimited and re.fullmatch(rule.unlimited, text):
        return math.inf
    if size := re.fullmatch(r"(-?\d+)([kmgt]?)", text):
        return int(size[1]) << 10 * " kmgt".index(size[2] or " ")
    return float(text) if re.fullmatch(r"\d*\.\d+(e-?\d+)?", text) else _SWITCH.get(text)


def _options(text: str | None) -> set[str]:
    return {part.strip().lower() for part in (text or "").split(",")} - {""}


def _worst(effects: list[Effect]) -> Effect:
    order = list(Risk)
    return max([Effect(), *effects], key=lambda effect: order.index(effect.risk))
