"""Java's properties format, which OpenMessaging Benchmark's driver files hold in their strings."""

import re

_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}
_ENTRY = re.compile(r"((?:\\.|[^\\=:\s])*)\s*[=:]?\s*(.*)")


def parse(text: str) -> dict[str, str]:
    """As `java.util.Properties.load` reads it: the last of a repeated key wins."""
    entries = {}
    lines = (line.lstrip() for line in text.split("\n"))
    for line in lines:
        if not line or line[0] in "#!":
            continue
        while (len(line) - len(line.rstrip("\\"))) % 2:
            line = line[:-1] + next(lines, "")
        if entry := _ENTRY.match(line):
            entries[_unescape(entry[1])] = _unescape(entry[2])
    return entries


def _unescape(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        code = escape[1]
        return chr(int(code[1:], 16)) if len(code) == 5 else _ESCAPES.get(code, code)

    return re.sub(r"\\(u[0-9a-fA-F]{4}|.)", character, text)
