"""From what the user typed to the string that Kafka takes."""

import re

from brokerlab.inputs import units
from brokerlab.inputs.expression import Names
from brokerlab.inputs.node import Node
from brokerlab.kafka_keys.table import Key

_BITS = {"short": 16, "int": 32, "long": 64}
_TIME_SUFFIXES = {"ms": "ms", "seconds": "s", "secs": "s", "minutes": "min", "hours": "h"}


def as_typed(node: Node) -> str:
    """Free text. A YAML list is joined the way Kafka splits one."""
    return ",".join(item.text() for item in node.one_or_more())


def convert(key: Key, node: Node, names: Names, open_choices: bool = False) -> str:
    """The value of `key`. With `open_choices`, a choice that the table lacks is let through."""
    if key.name in ("acks", "request.required.acks"):
        return "all" if node.says("all", "-1") else node.choice(("0", "1", "all"))
    if key.type == "boolean":
        return str(node.boolean()).lower()
    if key.type in _BITS:
        limit = 2 ** (_BITS[key.type] - 1)
        least, most = _range(key.rule, -limit, limit - 1)
        return str(node.whole(unit_of(key.name), int(least), int(most), names))
    if key.type == "double":
        # Here 1.125 can only be a decimal.
        node = node.holding(node.word() + "0") if re.fullmatch(r"\d\.\d{3}", node.word()) else node
        unit = units.share if node.word().endswith("%") else unit_of(key.name)
        return repr(node.number(unit, *_range(key.rule, -1e308, 1e308), names)).removesuffix(".0")
    if "|" not in key.rule:
        return as_typed(node)
    choices = key.rule.split("|")
    parts = [node.holding(part) for part in as_typed(node).split(",") if part or key.type != "list"]
    if len(parts) > 1 and key.type != "list":
        raise node.error(
            f"takes one of {', '.join(choices)}. To try several, list them under `vary` or `space`."
        )
    return ",".join(_choice(part, choices, open_choices) for part in parts)


def _choice(node: Node, choices: list[str], open_choices: bool) -> str:
    word = node.word()
    takes_argument = any(choice.endswith("*") and word.startswith(choice[:-1]) for choice in choices)
    if takes_argument or (open_choices and not node.says(*map(str.lower, choices))):
        return word
    return node.choice(choices)


def _range(rule: str, least: float, most: float) -> tuple[float, float]:
    low, _, high = rule.partition("..")
    return _bound(low) if low else least, _bound(high) if high else most


def _bound(text: str) -> float:
    return float(text) if "." in text else int(text)


def unit_of(name: str) -> units.Unit:
    if bare := _TIME_SUFFIXES.get(name.rpartition(".")[2]):
        return units.time_in(bare)
    is_size = re.search(r"\.bytes\b|buffer\.(memory|size)$|^batch\.size$|request\.size$", name)
    return units.size if is_size else units.count
