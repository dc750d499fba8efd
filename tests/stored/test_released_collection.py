"""collection.yml lists a release's playbooks, roles, task files and public variables."""

from pathlib import Path

import pytest
from ruamel.yaml import YAML

from brokerlab import paths

RELEASED = YAML(typ="safe").load(Path(__file__).with_name("format-1") / "collection.yml")
# Defaults that were changed on purpose, as name: (the default now, the reason).
CORRECTED = {}


def load(*parts):
    file = paths.shipped(*parts)
    return (YAML(typ="safe").load(file) or {}) if file.exists() else {}


def test_every_playbook_is_still_there():
    assert [name for name in RELEASED["playbooks"] if not load("playbooks", f"{name}.yml")] == []


@pytest.mark.parametrize("role", RELEASED["roles"])
def test_a_role_keeps_its_task_files_variables_and_defaults(role):
    released = RELEASED["roles"][role]
    assert [name for name in released["tasks"] if not load("roles", role, "tasks", f"{name}.yml")] == []

    expected = released.get("defaults", {})
    expected = expected | {name: value for name, (value, _) in CORRECTED.items() if name in expected}
    defaults = load("roles", role, "defaults", "main.yml")
    assert {name: defaults[name] for name in expected if name in defaults} == expected

    entries = load("roles", role, "meta", "argument_specs.yml")["argument_specs"].values()
    documented = {name for entry in entries for name in entry.get("options") or {}}
    assert {*expected, *released.get("without_default", [])} <= documented
