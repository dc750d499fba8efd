"""The shipped roles' defaults, for code that runs before a role does or outside Ansible."""

from typing import Any

from ruamel.yaml import YAML

from brokerlab import paths


def role_defaults(*roles: str) -> dict[str, Any]:
    """The defaults of `roles`, or else of every role, with their templates unrendered."""
    yaml, folder = YAML(typ="safe"), paths.shipped("roles")
    files = [folder / role / "defaults" / "main.yml" for role in roles]
    files = files or sorted(folder.glob("*/defaults/main.yml"))
    return {key: value for file in files for key, value in (yaml.load(file) or {}).items()}
