"""Writes docs/variables.md and each role's README.md from the roles' argument specs and defaults."""

import json
import re
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs" / "variables.md"
_FIRST = ("lab", "kafka", "zookeeper", "tls", "cluster")
_NO_VARIABLES = "It has none of its own.\n"
_INTRODUCTION = """\
# Variables

Set any of these in an inventory, in its `group_vars`, in the workspace's `group_vars/all.yml`, or with `-e`.
Any of those beats the default.

`python scripts/write_variables.py` writes this page from each role's `meta/argument_specs.yml` and
`defaults/main.yml`. Edit those.
"""


def _load(file: Path) -> dict[str, Any]:
    return (YAML(typ="safe").load(file) or {}) if file.exists() else {}


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


def _default(name: str, option: dict[str, Any], defaults: dict[str, Any]) -> str:
    if name not in defaults:
        return "required" if option.get("required") else ""
    value = defaults[name]
    return f"`{value if isinstance(value, str) and value else json.dumps(value)}`"


def _description(option: dict[str, Any]) -> str:
    text = option["description"]
    text = " ".join(text) if isinstance(text, list) else text
    choices = ", ".join(f"`{choice}`" for choice in option.get("choices", []) if choice != "")
    return f"{text} One of {choices}." if choices else str(text)


def _entries(role: Path) -> list[dict[str, Any]]:
    entries = list(_load(role / "meta" / "argument_specs.yml").get("argument_specs", {}).values())
    if not entries:
        raise ValueError(f"The role {role.name} has no meta/argument_specs.yml.")
    return entries


def _table(role: Path) -> str:
    """Raises if a default has no description, or a spec repeats a default."""
    entries, defaults = _entries(role), _load(role / "defaults" / "main.yml")
    options = {
        name: option for entry in reversed(entries) for name, option in (entry.get("options") or {}).items()
    }
    options = {name: option for name, option in options.items() if not name.startswith("_")}
    if missing := [name for name in defaults if name not in options and not name.startswith("_")]:
        raise ValueError(f"The argument specs of the role {role.name} lack {', '.join(missing)}.")
    if twice := [name for name, option in options.items() if "default" in option]:
        raise ValueError(
            f"The argument specs of the role {role.name} repeat the default of {', '.join(twice)}."
        )
    rows = [
        f"| `{name}` | {_cell(_default(name, option, defaults))} | {_cell(_description(option))} |\n"
        for name, option in options.items()
    ]
    return f"| variable | default | meaning |\n|---|---|---|\n{''.join(rows)}" if rows else ""


def _summary(role: Path) -> str:
    return f"{_entries(role)[0]['short_description'].rstrip('.')}."


def section(role: Path) -> str:
    table = _table(role)
    return table and f"\n## {role.name}\n\n{_summary(role)}\n\n{table}"


def tags(role: Path) -> list[str]:
    """Those that the role's own task files name. A template among them adds no new tag."""
    text = "".join(file.read_text() for file in role.glob("tasks/*.yml"))
    lines = re.findall(r'^ *tags: ([^"\n]*)', text, re.MULTILINE)
    return sorted({tag for line in lines for tag in re.findall(r"\w+", line)})


def readme(role: Path) -> str:
    """A role works alone if its spec has an example playbook."""
    entry, named = _entries(role)[0], ", ".join(f"`{tag}`" for tag in tags(role)) or "none"
    use = "It does not work alone.\n"
    if example := entry.get("examples"):
        use = f"It works alone, from a playbook of your own:\n\n```yaml\n{example}```\n"
    return (
        "<!-- Written by scripts/write_variables.py from the argument specs and the defaults. -->\n"
        f"# brokerlab.kafka.{role.name}\n\n{_summary(role)}\n\n{entry['description']}\n\n{use}\n"
        f"## Variables\n\n{_table(role) or _NO_VARIABLES}\n"
        f"## Tags\n\nIts own tasks have: {named}. See [tags](../../docs/hosts.md#tags).\n"
    )


def files() -> dict[Path, str]:
    others = sorted(role.name for role in (ROOT / "roles").iterdir() if role.is_dir())
    roles = [ROOT / "roles" / name for name in dict.fromkeys([*_FIRST, *others])]
    page = _INTRODUCTION + "".join(map(section, roles))
    return {PAGE: page} | {role / "README.md": readme(role) for role in roles}


if __name__ == "__main__":
    for file, content in files().items():
        file.write_text(content, encoding="utf-8")
