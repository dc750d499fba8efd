"""The shipped roles' variables, for code that runs before a role does or outside Ansible."""

import copy
import functools
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from brokerlab import paths


def role_defaults(*roles: str) -> dict[str, Any]:
    """The defaults of `roles`, or else of every role, with their templates unrendered."""
    folder = paths.shipped("roles")
    files = [folder / role / "defaults" / "main.yml" for role in roles]
    files = files or sorted(folder.glob("*/defaults/main.yml"))
    return copy.deepcopy({key: value for file in files for key, value in _read(file).items()})


@functools.cache
def _read(file: Path) -> dict[str, Any]:
    return YAML(typ="safe").load(file) or {}


@functools.cache
def role_variables() -> dict[str, dict[str, dict[str, Any]]]:
    """Each role's public variables, with their argument specs."""
    yaml, roles = YAML(typ="safe"), {}
    for file in sorted(paths.shipped("roles").glob("*/meta/argument_specs.yml")):
        entries = yaml.load(file)["argument_specs"].values()
        roles[file.parents[1].name] = {
            name: spec
            for entry in entries
            for name, spec in (entry.get("options") or {}).items()
            if not name.startswith(("_", "ansible_"))
        }
    return roles


def variables_of(*roles: str) -> dict[str, dict[str, Any]]:
    """The argument specs of `roles`, or else of every role, by variable."""
    found = role_variables()
    return {name: spec for role in roles or found for name, spec in found.get(role, {}).items()}
