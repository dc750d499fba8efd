"""The inventory's hosts that belong to the lab."""

from typing import Any

from brokerlab.lab.model import GROUPS


def lab_groups(task_vars: dict[str, Any]) -> dict[str, list[str]]:
    """The hosts of each of the lab's groups."""
    return {group: list(task_vars["groups"].get(group, [])) for group in GROUPS}


def lab_hosts(task_vars: dict[str, Any]) -> list[str]:
    """Every host of the lab, once."""
    return list(dict.fromkeys(host for hosts in lab_groups(task_vars).values() for host in hosts))
