"""A workload file. Its counts are for each topic, and a suite's are totals."""

from pathlib import Path
from typing import Any

from brokerlab.errors import InputError
from brokerlab.inputs import units
from brokerlab.inputs.nearest import suggestion
from brokerlab.inputs.node import Node
from brokerlab.suite import payloads

_REQUIRED = ("topics", "partitionsPerTopic", "messageSize", "producersPerTopic", "testDurationMinutes")
_FIELDS = (
    *_REQUIRED, "name", "keyDistributor", "useRandomizedPayloads", "randomBytesRatio",
    "randomizedPayloadPoolSize", "payloadFile", "subscriptionsPerTopic", "consumerPerSubscription",
    "producerRate", "consumerBacklogSizeGB", "backlogDrainRatio", "warmupDurationMinutes",
)  # fmt: skip
_KEYS = {"NO_KEY": "none", "KEY_ROUND_ROBIN": "round_robin", "RANDOM_NANO": "random"}
_KEY_COUNT = 10_000

Entries = dict[str, Node]


def convert(root: Node) -> tuple[dict[str, Any], list[str]]:
    """The settings for a suite's `base`, and a sentence for each field that is not carried over as it was."""
    entries = {key: node for key, node in root.mapping(required=_REQUIRED).items() if node.value is not None}
    topics, partitions, size, producers, minutes = (root.mapping()[key].whole(least=1) for key in _REQUIRED)
    notes = [
        f"{name}: not a workload field, so the original ignores it too. {suggestion(name, _FIELDS)}"
        for name in entries
        if name not in _FIELDS
    ]
    base = {
        "mode": "produce",
        "topics": topics,
        "partitions": partitions,
        "record_size": size,
        **_payload(entries, size, notes),
        "keys": _KEYS[entries["keyDistributor"].choice(_KEYS)] if "keyDistributor" in entries else "none",
        "key_count": _KEY_COUNT,
        "producers": topics * producers,
        **_consumers(entries, topics, notes),
        "rate": _whole(entries, "producerRate") or "search",
        "warmup": f"{_whole(entries, 'warmupDurationMinutes', 1)}min",
        "duration": f"{minutes}min",
        "repeats": 1,
    }
    if base["rate"] == "search":
        notes.append(
            "producerRate: 0 becomes `rate: search`, which takes several runs of this duration. "
            "The original adjusts its rate within one."
        )
    return base, notes


def _whole(entries: Entries, key: str, default: int = 0) -> int:
    return entries[key].whole() if key in entries else default


def _consumers(entries: Entries, topics: int, notes: list[str]) -> dict[str, Any]:
    groups, members = _whole(entries, "subscriptionsPerTopic"), _whole(entries, "consumerPerSubscription")
    backlog = _whole(entries, "consumerBacklogSizeGB") << 30
    if backlog and not (groups and members and _whole(entries, "producerRate")):
        raise entries["consumerBacklogSizeGB"].error("a backlog needs consumers, and a producerRate above 0.")
    if not (groups and members):
        return {}
    settings = {"mode": "end_to_end", "consumers": topics * members, "consumer_groups": groups}
    if topics > 1:
        notes.append(
            "subscriptionsPerTopic: there are as many consumers, and each record is read as often, "
            "but a group spans all topics. The original has separate groups for each topic."
        )
    if backlog:
        # The original counts a record once for each subscription that has yet to read it.
        settings["backlog"] = backlog // groups
        notes.append(
            "consumerBacklogSizeGB: the backlog is written before the trial, and drained within it. "
            "The original builds it at producerRate, and runs for testDurationMinutes after the drain."
        )
        if "backlogDrainRatio" in entries and entries["backlogDrainRatio"].number(units.share) != 1:
            notes.append(
                "backlogDrainRatio: the trial ends with its duration, however much has been drained."
            )
    return settings


def _payload(entries: Entries, size: int, notes: list[str]) -> dict[str, Any]:
    if "useRandomizedPayloads" in entries and entries["useRandomizedPayloads"].boolean():
        if "randomizedPayloadPoolSize" in entries:
            notes.append("randomizedPayloadPoolSize: the pool is sized so no batch repeats a payload.")
        ratio = (
            entries["randomBytesRatio"].number(units.share, most=1) if "randomBytesRatio" in entries else 0
        )
        return {"compressibility": round(1 - ratio, 9)}
    if "payloadFile" not in entries:
        notes.append("payloadFile: there is none, so payloads are generated, and compress about 2 to 1.")
        return {}
    node = entries["payloadFile"]
    # Its paths start at the top of its repository, one folder above the workloads.
    folder = Path(node.source).parent
    for path in (Path(node.text()).absolute(), folder.parent / node.text(), folder / node.text()):
        try:
            values = payloads.read_file(path)
        except InputError:
            continue
        if [len(value) for value in values] == [size]:
            return {"payload_file": str(path.resolve())}
        notes.append(
            f"payloadFile: {node.text()} is not one record of {size} bytes, so payloads are generated."
        )
        return {}
    notes.append(f"payloadFile: {node.text()} was not found, so payloads are generated.")
    return {}
