"""Reading the variables that must have one value for the whole lab."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ansible.template import Templar

from brokerlab.errors import InputError
from brokerlab.lab.model import GROUPS


def lab_groups(task_vars: dict[str, Any]) -> dict[str, list[str]]:
    """The hosts of each of the lab's groups."""
    return {group: list(task_vars["groups"].get(group, [])) for group in GROUPS}


def lab_hosts(task_vars: dict[str, Any]) -> list[str]:
    """Every host of the lab, once."""
    return list(dict.fromkeys(host for hosts in lab_groups(task_vars).values() for host in hosts))


def agreed(names: Iterable[str], templar: Templar, task_vars: dict[str, Any]) -> dict[str, Any]:
    """Each variable's value, on whichever group or host the inventory set it; else the task's own."""
    hostvars = {host: task_vars["hostvars"][host] for host in lab_hosts(task_vars)}
    # A group's value beats that of `all`, which the implicit localhost shows.
    general = task_vars["hostvars"]["localhost"]
    values = {}
    for name in names:
        found = {host: variables[name] for host, variables in hostvars.items() if name in variables}
        found = {host: value for host, value in found.items() if value != general.get(name)} or found
        if len({str(value) for value in found.values()}) > 1:
            listed = ", ".join(f"{value} on {host}" for host, value in found.items())
            raise InputError(f"The inventory gives {name} several values: {listed}. Set it once, for `all`.")
        if found:
            values[name] = next(iter(found.values()))
        elif name in task_vars:
            values[name] = templar.template(task_vars[name])
    return values
