"""Reading a drill's file into cases. The workload's keys, and `vary`, are a suite's."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from brokerlab.analysis import naming
from brokerlab.drills import expectations
from brokerlab.drills.model import Case
from brokerlab.drills.timeline import read_timeline
from brokerlab.errors import InputError
from brokerlab.inputs import document
from brokerlab.inputs.node import Node
from brokerlab.suite import keys
from brokerlab.suite.load import expand
from brokerlab.suite.model import Point
from brokerlab.suite.shape import Shape
from brokerlab.suite.sweeps import read_name

EVERY = "all"
STAMP_BYTES = 28  # Stamp.SIZE, in the agent
MOST_CASES = 1000

_CASE_KEYS = ("name", "workload", "vary", "timeline", "rounds", "expect")
_KEYS = (*_CASE_KEYS, "description", "allow_keys", "cases")
_DEFAULTS = {"rate": "10000", "consumers": "1"}
_PLAIN_KEYS = (
    "partitions", "replication_factor", "record_size", "compressibility", "producers", "consumers", "rate",
    "backlog", "profile",
)  # fmt: skip
_KEEP_ALL = {"retention.ms": "-1", "retention.bytes": "-1", "cleanup.policy": "delete"}


def chosen(value: Any) -> list[str]:
    """The names or paths in `lab_drill`: one, a list, or shipped names with commas between."""
    if isinstance(value, list):
        names = [str(each) for each in value]
    else:
        names = [part.strip() for part in str(value).split(",")]
        if not set(names) & set(document.shipped_names("drill")):
            names = [str(value)]
    if value is None or not names or not all(names):
        raise InputError(f"lab_drill is {value!r}. Give a shipped name, a path, a list of those, or {EVERY}.")
    return names


def load_drills(names: list[str], shape: Shape, scale: float = 1.0) -> list[Case]:
    files = [
        each for name in names for each in (document.shipped_names("drill") if name == EVERY else [name])
    ]
    return [
        case for name in files for case in read(document.read(document.locate(name, "drill")), shape, scale)
    ]


def read(root: Node, shape: Shape, scale: float = 1.0) -> list[Case]:
    for key, entry in root.mapping().items():
        if key in keys.READERS or key in keys.SECTIONS or key == "base":
            raise entry.error("unknown key here. Settings go under `workload`.")
    drill = root.mapping(_KEYS)
    listed = drill["cases"].sequence() if "cases" in drill else []
    cases: list[Case] = []
    for node in listed or [replace(root, value={})]:
        for case in _cases(root, node, shape, scale):
            if len(cases) == MOST_CASES:
                raise node.error(
                    f"the drill has more than {MOST_CASES:,} cases, the limit. Vary fewer values."
                )
            cases.append(case)
    return cases


def _cases(root: Node, node: Node, shape: Shape, scale: float) -> Iterator[Case]:
    """What a case leaves out is the drill's. Its workload and expectations are laid over the drill's."""
    drill, own = root.mapping(), node.mapping(_CASE_KEYS)
    either = drill | own
    if "timeline" not in either:
        raise node.error("the key timeline is missing. List the faults, as in `- kill: broker`.")
    timeline = read_timeline(either["timeline"], scale)
    expect = expectations.read([each["expect"] for each in (drill, own) if "expect" in each])
    if why := expectations.unmeasurable(expect, timeline):
        raise either["expect"].error(why)
    rounds = either["rounds"].whole(least=1, most=1000) if "rounds" in either else 1
    base = {key: replace(root, value=text, key=key) for key, text in _DEFAULTS.items()}
    base |= _settings(drill.get("workload"))
    sweep = {"name": root.holding("drill"), "fixed": replace(node, value=_settings(own.get("workload")))}
    if "vary" in either:
        sweep["vary"] = either["vary"]
        for grid in either["vary"].one_or_more():
            _check_varied(grid)
    suite = {"base": replace(root, value=base), "sweeps": replace(node, value=[replace(node, value=sweep)])}
    suite |= {key: drill[key] for key in ("allow_keys",) if key in drill}
    for point in expand(replace(root, value=suite), shape, scale).points:
        labels = [read_name(own["name"]) if "name" in own else "", naming.settings(point.varied)]
        if point.record_size < STAMP_BYTES:
            raise (
                (base | sweep["fixed"].mapping())
                .get("record_size", either.get("vary", node))
                .error(f"a checked record needs a record_size of {STAMP_BYTES} bytes or more.")
            )
        yield Case(
            drill=read_name(drill["name"]) if "name" in drill else Path(root.source).stem,
            name=", ".join(filter(None, labels)),
            description=drill["description"].note() if "description" in drill else "",
            point=_with_topic(point),
            timeline=timeline,
            rounds=rounds,
            expect=expect,
        )


def _settings(node: Node | None) -> keys.Layer:
    layer = keys.flatten(node)
    for key, value in layer.items():
        _check(key, value)
    return layer


def _check_varied(grid: Node) -> None:
    for key, values in keys.flatten(grid).items():
        for value in values.one_or_more():
            entries = value.mapping() if isinstance(value.value, dict) else {}
            _check(key, entries.get("value", value))
            _settings(entries.get("with"))


def _check(key: str, node: Node) -> None:
    section, _, name = key.partition(".")
    if key not in _PLAIN_KEYS and (not name or section == "slo"):
        raise node.error(
            f"has no meaning in a drill, whose workload takes {', '.join(_PLAIN_KEYS)}. Remove it."
        )
    if section == "topic" and name in _KEEP_ALL:
        raise node.error(
            "a drill's topic keeps every record, or deleted ones would count as lost. Remove it."
        )
    if key == "consumers" and node.says("0", "unset"):
        raise node.error("a drill shows what consumers see too. Give 1 or more.")
    if key in ("rate", "producers") and node.says("max", "search", "unset"):
        raise node.error("a drill holds a steady load, so that pauses show. Give a number.")


def _with_topic(point: Point) -> Point:
    """The lab's own min.insync.replicas suits three replicas, and would stop a topic with fewer."""
    in_sync = point.broker.get("min.insync.replicas", "unset")
    usual = {"min.insync.replicas": str(max(1, point.replication_factor - 1))} if in_sync == "unset" else {}
    return point.model_copy(update={"topic": usual | point.topic | _KEEP_ALL})
