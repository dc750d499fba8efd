"""Running one role on test hosts."""

import base64
import json
import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Outcome:
    ok: bool
    changed: bool
    # Everything that Ansible printed, with each run of white space as one space.
    output: str
    value: object


def run_role(hosts, host, role, *args, tasks_from="main", value="none", **variables):
    """Run `role` on one host. `value` is an expression to evaluate afterwards, such as `_tuning`."""
    tasks = [
        {"ansible.builtin.import_role": {"name": f"brokerlab.kafka.{role}", "tasks_from": tasks_from}},
        {"ansible.builtin.debug": {"msg": f"<<{{{{ {value} | to_json | b64encode }}}}>>"}},
    ]
    playbook = hosts.folder / f"{host}.yml"
    playbook.write_text(json.dumps([{"hosts": host, "gather_facts": False, "tasks": tasks}]))
    done = hosts.playbook(playbook, "--extra-vars", json.dumps(variables), *args)
    printed = re.search(r"<<([\w+/=]+)>>", done.stdout)
    return Outcome(
        ok=done.returncode == 0,
        changed="changed=0" not in done.stdout,
        output=" ".join(done.stdout.split()),
        value=printed and json.loads(base64.b64decode(printed[1])),
    )
