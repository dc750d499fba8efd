"""Writes docs/variables.md from the roles' argument specs and defaults."""

import json
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs" / "variables.md"
_FIRST = ("lab", "kafka", "zookeeper", "tls", "cluster")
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


def section(role: Path) -> str:
    """A role's table. Raises if a default has no description, or a spec repeats a default."""
    entries = list(_load(role / "meta" / "argument_specs.yml").get("argument_specs", {}).values())
    if not entries:
        raise ValueError(f"The role {role.name} has no meta/argument_specs.yml.")
    defaults = _load(role / "defaults" / "main.yml")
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
    if not options:
        return ""
    rows = [
        f"| `{name}` | {_cell(_default(name, option, defaults))} | {_cell(_description(option))} |\n"
        for name, option in options.items()
    ]
    summary = entries[0]["short_description"].rstrip(".")
    return (
        f"\n## {role.name}\n\n{summary}.\n\n| variable | default | meaning |\n|---|---|---|\n{''.join(rows)}"
    )


def page() -> str:
    others = sorted(
        role.name for role in (ROOT / "roles").iterdir() if role.is_dir() and role.name not in _FIRST
    )
    return _INTRODUCTION + "".join(section(ROOT / "roles" / name) for name in (*_FIRST, *others))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
