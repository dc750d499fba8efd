"""Kafka's rules for the values of a running broker."""

import re
from decimal import Decimal, InvalidOperation

OWN = "DYNAMIC_BROKER_CONFIG"
_POOL = re.compile(
    r"num\.(io|network)\.threads|num\.replica\.fetchers|num\.recovery\.threads\.per\.data\.dir"
    r"|(background|log\.cleaner|remote\.log\.reader)\.threads|remote\.log\.manager\..*thread\.pool\.size"
)


def is_pool(key: str) -> bool:
    return bool(_POOL.fullmatch(key))


def steps(key: str, now: str | None, goal: str) -> list[str]:
    """The values to set in turn. A pool of threads can only halve or double at once."""
    if not (is_pool(key) and now and now.isdigit() and goal.isdigit() and int(now) and int(goal)):
        return [goal]
    size, target, path = int(now), int(goal), []
    while size != target:
        size = min(size * 2, target) if target > size else max(-(-size // 2), target)
        path.append(str(size))
    return path or [goal]


def same(first: str | None, second: str | None) -> bool:
    """Whether Kafka reads both as one value."""
    if first is None or second is None:
        return first is second
    try:
        return Decimal(first) == Decimal(second)
    except InvalidOperation:
        return _plain(first) == _plain(second)


def _plain(text: str) -> str:
    text = re.sub(r"\s*,\s*", ",", text.strip())
    return text.lower() if text.lower() in ("true", "false") else text
