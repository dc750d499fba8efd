"""Reads the variables that must have one value for the whole lab."""

DOCUMENTATION = """
name: lab_variables
short_description: Read variables that have one value for the whole lab
description:
  - Finds each variable on whichever of the lab's groups or hosts the inventory set it. If none did, it has
    the task's own value, or else its role's default, even before that role has run.
  - If hosts disagree, the result holds only the key C(conflict), with a message. The action that is given
    it fails with that message, and can add what the failure means, such as that machines are still billing.
author: The brokerlab maintainers
options:
  _terms: {type: list, elements: str, required: true, description: Names of variables. C(*) is a wildcard.}
  exclude: {type: str, default: "", description: A name or a pattern to leave out.}
"""

EXAMPLES = """
- name: Show the cloud's settings
  ansible.builtin.debug:
    msg: "{{ lookup('brokerlab.kafka.lab_variables', 'cloud_*', exclude='cloud_backend') }}"
"""

RETURN = """
_raw: {type: list, elements: dict, description: One mapping from names to values.}
"""

from fnmatch import fnmatchcase
from typing import Any

from ansible.plugins.lookup import LookupBase

from brokerlab.roles import role_defaults

from ..plugin_utils.choices import lab_hosts


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: dict[str, Any], exclude: str = "") -> list[dict[str, Any]]:
        values = {
            name: default
            for name, default in role_defaults().items()
            if any(fnmatchcase(name, term) for term in terms) and not fnmatchcase(name, exclude)
        }
        hostvars = {host: variables["hostvars"][host] for host in lab_hosts(variables)}
        # A group's value beats that of `all`, which the implicit localhost shows.
        general = variables["hostvars"]["localhost"]
        for name in values:
            found = {host: its[name] for host, its in hostvars.items() if name in its}
            found = {host: value for host, value in found.items() if value != general.get(name)} or found
            if len({str(value) for value in found.values()}) > 1:
                listed = ", ".join(f"{value} on {host}" for host, value in found.items())
                advice = "Set it once, for `all`."
                return [{"conflict": f"The inventory gives {name} several values: {listed}. {advice}"}]
            if found:
                values[name] = next(iter(found.values()))
            elif name in variables:
                values[name] = self._templar.template(variables[name])
        return [values]
