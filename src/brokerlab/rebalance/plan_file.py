"""A plan as a file to read and edit, and as the JSON of kafka-reassign-partitions."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from brokerlab.formatting import printable
from brokerlab.inputs import document, text, units
from brokerlab.inputs.node import Node
from brokerlab.rebalance import plan_text
from brokerlab.rebalance.plan import MorePartitions, Plan, ShorterRetention, Step, predict
from brokerlab.rebalance.snapshot import Place, Snapshot

FORMAT = 1
_MAX_BYTES = 16 << 20
_LARGEST = 2**31 - 1
_MILLISECONDS = units.time_in("ms")


def dump(plan: Plan, snapshot: Snapshot, verdict: str) -> str:
    return "\n".join(_lines(plan, snapshot, verdict)) + "\n"


def _lines(plan: Plan, snapshot: Snapshot, verdict: str) -> Iterator[str]:
    yield from (_comment(sentence) for sentence in re.split(r"(?<=\.) ", verdict))
    yield f"format: {FORMAT}"
    yield f"cluster: {_quoted(plan.cluster_id)}"
    yield f"observed: {_quoted(snapshot.taken)}"
    yield "\n# Each mount's writes and reads from disk. Predicted for the steps alone, before any edit."
    yield "mounts:"
    for mount, now, then in zip(snapshot.mounts, snapshot.loads, predict(snapshot, plan.steps), strict=True):
        rates = f"now: {plan_text.rate(now)}, predicted: {plan_text.rate(then)}"
        yield f"  - {{mount: {_quoted(mount.name)}, {rates}}}"
    yield "\n# Replicas are BROKER:LOG_DIRECTORY, the preferred leader first. Any step can be deleted."
    yield "steps:"
    for step in plan.steps:
        now_held = snapshot.by_key[step.key]
        figures = f"{units.show_size(now_held.size)}, {plan_text.rate(now_held.write)}"
        yield "  " + _comment(f"{plan_text.NOUNS[step.kind]} ({figures}): {plan_text.step(step)}")
        yield f"  - topic: {_quoted(step.topic)}\n    partition: {step.partition}"
        yield f"    from: {_row(step.before)}\n    to: {_row(step.after)}"
        if step.elect:
            yield "    elect: true"
    yield "\n# Keys move to other partitions, for good. Applied only to topics in rebalance_add_partitions."
    yield "more_partitions:"
    for more in plan.more_partitions:
        yield f"  - topic: {_quoted(more.topic)}\n    has: {more.partitions}\n    add:"
        yield from (f"      - {_row(places)}" for places in more.add)
    yield "\n# Older data is deleted, for good. Applied only to topics in rebalance_shorten_retention."
    yield "shorter_retention:"
    for less in plan.shorter_retention:
        was = -1 if less.from_ms < 0 else plan_text.retention(less.from_ms)
        yield f"  - {{topic: {_quoted(less.topic)}, from: {was}, to: {plan_text.retention(less.to_ms)}}}"


def _quoted(value: str) -> str:
    return json.dumps(value, ensure_ascii=not value.isprintable())


def _comment(sentence: str) -> str:
    return f"# {printable(sentence)}"


def _row(places: Sequence[Place]) -> str:
    return f"[{', '.join(_quoted(str(place)) for place in places)}]"


def export(plan: Plan) -> str:
    """The steps alone. Kafka's tool neither elects leaders nor makes the proposed changes."""
    partitions = [
        {
            "topic": step.topic,
            "partition": step.partition,
            "replicas": step.new_brokers,
            "log_dirs": [place.log_dir if place in step.copies else "any" for place in step.after],
        }
        for step in plan.steps
    ]
    rows = ",".join(f"\n  {json.dumps(each)}" for each in partitions)
    return f'{{"version": 1, "partitions": [{rows}\n]}}\n'


def read(path: Path) -> Plan:
    # A large cluster's plan is longer than the other files that users write.
    root = document.parse(text.read_text(path, _MAX_BYTES, "plan again with a budget"), str(path))
    if (version := root.mapping(required=["format"])["format"]).whole(least=1) > FORMAT:
        raise version.error("a newer brokerlab wrote this plan. Upgrade this one.")
    lists = ("steps", "more_partitions", "shorter_retention")
    entries = root.mapping(["format", "cluster", "observed", "mounts", *lists], ["cluster", "steps"])
    steps, more, less = (entries[key].sequence() if key in entries else [] for key in lists)
    plan = Plan(
        entries["cluster"].word(), [*map(_step, steps)], [*map(_more, more)], [*map(_retention, less)]
    )
    _once(steps, [step.name for step in plan.steps])
    _once(more, [each.topic for each in plan.more_partitions])
    _once(less, [each.topic for each in plan.shorter_retention])
    return plan


def _once(nodes: Sequence[Node], names: Sequence[str]) -> None:
    seen: dict[str, Node] = {}
    for node, name in zip(nodes, names, strict=True):
        if name in seen:
            raise node.error(f"{name} is on line {seen[name].line} too. Keep one.")
        seen[name] = node


def _step(node: Node) -> Step:
    keys = ["topic", "partition", "from", "to"]
    entries = node.mapping([*keys, "elect"], keys)
    before, after = _places(entries["from"]), _places(entries["to"])
    if len(before) != len(after):
        raise entries["to"].error(
            f"has {len(after)} replicas, and `from` has {len(before)}. Keep the number."
        )
    elect = "elect" in entries and entries["elect"].boolean()
    return Step(entries["topic"].word(), entries["partition"].whole(most=_LARGEST), before, after, elect)


def _more(node: Node) -> MorePartitions:
    keys = ["topic", "has", "add"]
    entries = node.mapping(keys, keys)
    if not (add := tuple(map(_places, entries["add"].sequence()))):
        raise entries["add"].error("is empty. List the replicas of each new partition.")
    return MorePartitions(entries["topic"].word(), entries["has"].whole(least=1, most=_LARGEST), add)


def _retention(node: Node) -> ShorterRetention:
    keys = ["topic", "from", "to"]
    entries = node.mapping(keys, keys)
    was = entries["from"].whole(_MILLISECONDS, least=-1)
    # With no unit, 7 could be meant as days and would be read as milliseconds.
    wanted = round(entries["to"].number(units.time_in(None), least=1) * 1000)
    if 0 <= was <= wanted:
        raise entries["to"].error("is no shorter than `from`.")
    return ShorterRetention(entries["topic"].word(), was, wanted)


def _places(node: Node) -> tuple[Place, ...]:
    places = []
    for item in node.sequence():
        if not (match := re.fullmatch(r"([0-9]{1,10}):(/.*)", item.text(), re.DOTALL)):
            raise item.error(f'{item.text()!r} is not a broker and a log directory, such as "1:/data/kafka".')
        places.append(Place(int(match[1]), match[2]))
    if not places or len({place.broker for place in places}) < len(places):
        raise node.error("needs one or more replicas, each on a different broker.")
    return tuple(places)
