"""The values of a key that `optimize` may change: round, in one spelling each, and in order."""

import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import count

from brokerlab.inputs import units
from brokerlab.kafka_keys import table, values
from brokerlab.profile import jvm
from brokerlab.suite.keys import split_key
from brokerlab.suite.model import Dimension

MOST_STEPS = 9
_UNITS = ("GiB", "GB", "MiB", "MB", "KiB", "KB")
# The round numbers within one power of 2 or 10, finest first.
_LADDERS = {2: ((1, 1.5), (1,)), 10: ((1, 1.5, 2, 3, 4, 6, 8), (1, 2, 3, 5), (1, 2, 5), (1, 3), (1,))}
# A round number this close to an end of the range would only measure the end again.
_APART = 1.1


def is_size(key: str) -> bool:
    """Whether the key counts bytes, and takes a unit such as KiB."""
    section, _, name = split_key(key)[1].partition(".")
    if section in ("jvm", "client_jvm"):
        return name in jvm.HEAPS or (name.endswith("Size") and jvm.options().get(name) == "whole")
    if section == "kernel":
        return bool(re.fullmatch(r"vm\.dirty\w*_bytes|net\.core\.\w+mem_(max|default)", name))
    if section not in ("producer", "consumer", "topic", "broker"):
        return False
    return name in table.keys(section) and values.unit_of(name) is units.size


def amount(text: str) -> Fraction | None:
    """The number that a value stands for. None for a word."""
    try:
        return Fraction(text) if re.fullmatch(r"-?\d+(\.\d+)?", text) else units.jvm_size(text)
    except ValueError:
        return None


def spelt(key: str, text: str) -> str:
    """A value that has been read, as a person would type it: 65536 bytes are 64KiB."""
    size = amount(text) if is_size(key) else None
    if size is None or size <= 0:
        return text
    exact = [f"{times}{unit}" for unit in _UNITS if (times := size / units.size(f"1{unit}")).denominator == 1]
    return min(exact, key=len, default=str(size))


def round_steps(key: str, low: int, high: int) -> list[int]:
    """Up to MOST_STEPS round numbers from `low` to `high`, with both of those."""
    if high - low < MOST_STEPS:
        return list(range(low, high + 1))
    # A disk's settings count whole pages, or the slots of a queue.
    base = 2 if key.startswith("disk.") or (is_size(key) and not high % 1024) else 10
    ladders = _even(low, high, base) if high <= 2 * low else _growing(low, high, base)
    return [low, *next(each for each in ladders if len(each) <= MOST_STEPS - 2), high]


def _even(low: int, high: int, base: int) -> Iterator[range]:
    for power in count():
        for times in (1,) if base == 2 else (1, 2, 5):
            step = times * base**power
            yield range((low // step + 1) * step, high, step)


def _growing(low: int, high: int, base: int) -> Iterator[list[int]]:
    # Beside kibibytes, a few bytes more or less make no difference.
    least = 1024 if base == 2 and high >= 16 * 1024 else 1

    def between(numbers: Iterable[float]) -> list[int]:
        whole = (int(each) for each in numbers if each == int(each) and each >= least)
        return [each for each in whole if low * _APART < each < high / _APART]

    for ladder in _LADDERS[base]:
        yield between(times * base**power for power in range(64) for times in ladder)
    for stride in count(2):
        yield between(base**power for power in range(0, 64, stride))


def dimension(key: str, texts: Iterable[str], restart: bool, start: str | None = None) -> Dimension:
    """`texts` and `start` have been read, so that equal values are equal texts but for their units."""
    start = start if start is None else spelt(key, start)
    found = list(dict.fromkeys(spelt(key, text) for text in texts))
    if start is not None and start not in found:
        found.insert(0, start)
    amounts = {text: number for text in found if (number := amount(text)) is not None}
    found.sort(key=lambda text: (text in amounts, amounts.get(text, 0)))
    # To Kafka, -1 is no limit or the system's choice, and so is not next to 0.
    ordered = len(amounts) == len(found) and min(amounts.values(), default=0) >= 0
    place = None if start is None else found.index(start)
    return Dimension(key=key, values=tuple(found), ordered=ordered, restart=restart, start=place)
