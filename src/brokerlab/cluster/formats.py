"""Writing users' text into Java properties and systemd units, so that it is read back as typed."""

from collections.abc import Iterable, Mapping

HEADER = "# Written by brokerlab. The next deploy or tune replaces it.\n"
_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t", "\f": "\\f"}


def properties(settings: Mapping[str, object]) -> str:
    """A .properties file that the lab keeps on a host."""
    return HEADER + property_lines(settings)


def property_lines(settings: Mapping[str, object]) -> str:
    """Sorted, and in ASCII, since Kafka reads them as Latin-1."""
    lines = []
    for key, value in sorted(settings.items()):
        text = _escape(str(value), "")
        lines.append(f"{_escape(key, ' =:#!')}={chr(92) * text.startswith(' ')}{text}\n")
    return "".join(lines)


def _escape(text: str, also: str) -> str:
    def one(character: str) -> str:
        if character in _ESCAPES:
            return _ESCAPES[character]
        if " " <= character <= "~":
            return f"\\{character}" if character in also else character
        units = character.encode("utf-16-be").hex(" ", 2).split()
        return "".join(f"\\u{unit}" for unit in units)

    return "".join(map(one, text))


def unit_value(text: str) -> str:
    """For a setting that takes the rest of its line as it stands, but for specifiers."""
    return text.replace("%", "%%")


def unit_word(text: str) -> str:
    """For one item of a setting that takes a list."""
    return '"' + unit_value(text).replace("\\", "\\\\").replace('"', '\\"') + '"'


def unit_command(argv: Iterable[str]) -> str:
    return " ".join(unit_word(word).replace("$", "$$") for word in argv)
