"""Writing users' text into Java properties and systemd units, so that it is read back as typed."""

from collections.abc import Callable, Iterable, Mapping

import jinja2

from brokerlab import paths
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


# The collection's Jinja filters. A template's own line break ends the last property.
FILTERS: dict[str, Callable[..., str]] = {
    "to_properties": lambda settings: render_sorted(settings).removesuffix("\n"),
    "unit_value": unit_value,
    "unit_word": unit_word,
    "unit_command": unit_command,
}


def render(role: str, template: str, node: Mapping[str, object]) -> str:
    """One of a role's templates, as Ansible renders it."""
    jinja = jinja2.Environment(trim_blocks=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined)
    jinja.filters |= {f"brokerlab.kafka.{name}": function for name, function in FILTERS.items()}
    return jinja.from_string(paths.shipped("roles", role, "templates", template).read_text()).render(
        node=node
    )
