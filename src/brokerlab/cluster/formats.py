"""Writing users' text into Java properties and systemd units, so that it is read back as typed."""

from collections.abc import Iterable, Mapping

from brokerlab.kafka.properties import render_sorted

HEADER = "# Written by brokerlab. The next deploy or tune replaces it.\n"


def properties(settings: Mapping[str, object]) -> str:
    """A .properties file that the lab keeps on a host."""
    return HEADER + render_sorted(settings)


def unit_value(text: str) -> str:
    """For a setting that takes the rest of its line as it stands, but for specifiers."""
    return text.replace("%", "%%")


def unit_word(text: str) -> str:
    """For one item of a setting that takes a list."""
    return '"' + unit_value(text).replace("\\", "\\\\").replace('"', '\\"') + '"'


def unit_command(argv: Iterable[str]) -> str:
    return " ".join(unit_word(word).replace("$", "$$") for word in argv)
