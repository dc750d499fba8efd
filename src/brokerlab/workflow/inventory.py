"""Reading an inventory outside a playbook, through Ansible's own `ansible-inventory`."""

import json
import re
import sysconfig
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from brokerlab import paths
from brokerlab.errors import InputError
from brokerlab.lab.choices import choose
from brokerlab.lab.model import GROUPS, Lab
from brokerlab.roles import role_defaults
from brokerlab.suite.shape import Shape
from brokerlab.tools.program import capture
from brokerlab.workflow.shape import expected_shape


def ansible_program(name: str) -> str:
    """One of Ansible's programs, from the environment that brokerlab is installed in."""
    beside = Path(sysconfig.get_path("scripts")) / name
    return str(beside) if beside.exists() else name


def playbook_command(name: str) -> list[str]:
    """What starts one of the shipped playbooks."""
    return [ansible_program("ansible-playbook"), str(paths.shipped("playbooks", f"{name}.yml"))]


@dataclass(frozen=True)
class Inventory:
    """`variables` are the roles' defaults, under what the inventory sets for its brokers and for `all`."""

    source: Path
    variables: Mapping[str, Any]
    groups: Mapping[str, Sequence[str]]
    all_local: bool

    def lab(self) -> Lab:
        return choose(self.variables, self.source, self.groups, self.all_local)

    def cluster_shape(self) -> Shape:
        return expected_shape(self.lab(), self.variables, self.groups)


def read(path: str | Path, extra_vars: Sequence[str] = ()) -> Inventory:
    """The inventory at `path`. `extra_vars` are as `-e` takes them."""
    source = paths.typed(path)
    if not source.exists():
        raise InputError(f"{source} does not exist. Name an inventory's folder, such as inventories/local.")
    # The second source names one host, which shows the variables of `all` where a cloud has no hosts yet.
    command = [ansible_program("ansible-inventory"), "--list", "-i", str(source), "-i", "brokerlab-all,"]
    extra = [f"--extra-vars={pair}" for pair in extra_vars]
    done = capture(*command, *extra, env={"ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED": "true"})
    if done.returncode:
        raise InputError(f"Ansible cannot read the inventory {source}:\n{done.stderr.strip()}")
    listing = json.loads(done.stdout, object_hook=lambda item: item.get("__ansible_unsafe", item))
    hostvars = listing["_meta"]["hostvars"]
    groups = {group: _members(listing, group) for group in GROUPS}
    hosts = [host for members in groups.values() for host in members]
    variables = (
        role_defaults() | hostvars.get("brokerlab-all", {}) | hostvars.get(hosts[0] if hosts else "", {})
    )
    all_local = all(is_local(hostvars.get(host, {})) for host in hosts)
    return Inventory(source, variables, groups, all_local)


def plain_values(variables: Mapping[str, Any], source: Path, needed: re.Pattern[str]) -> dict[str, Any]:
    """Only a playbook can work out a template or open a vault. Those that are `needed` are refused."""
    hidden = [name for name, value in variables.items() if re.search(r"\{[{%]|__ansible_vault", str(value))]
    if refused := [name for name in hidden if needed.fullmatch(name)]:
        raise InputError(
            *(
                f"{source}: {name} is a template, or encrypted. Give its value, as -e {name}=VALUE."
                for name in refused
            )
        )
    return {name: value for name, value in variables.items() if name not in hidden}


def is_local(hostvars: Mapping[str, Any]) -> bool:
    """Whether a host is this machine, with no SSH between."""
    return hostvars.get("ansible_connection") in ("local", "ansible.builtin.local")


def _members(listing: Mapping[str, Any], group: str) -> list[str]:
    entry = listing.get(group, {})
    nested = [host for child in entry.get("children", []) for host in _members(listing, child)]
    return list(dict.fromkeys([*entry.get("hosts", []), *nested]))
