"""Guessing which name was meant."""

import difflib
from collections.abc import Iterable


def nearest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The known name most like `word`, whatever its case and separators, or None if none is close."""
    by_form = {_form(name): name for name in known}
    # Comparing is quadratic in the length, and no name is this long.
    matches = difflib.get_close_matches(_form(word[:200]), by_form, n=1, cutoff=cutoff)
    return by_form[matches[0]] if matches else None


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that names the nearest known name, or lists them if none is close and they are few."""
    names = list(known)
    if match := nearest(word, names, cutoff=0.6 if len(names) > 1 else 0):
        return f"Did you mean {match}?"
    if len(names) <= 40:
        return f"Choose from: {', '.join(names)}."
    return f"The nearest is {nearest(word, names, cutoff=0)}."


def _form(name: str) -> str:
    return name.lower().replace("_", ".").replace("-", ".").replace(" ", ".")
