"""Sets sysctls, disk queues and mount options so that they last, and reads them back."""

from __future__ import annotations

DOCUMENTATION = """
module: tuning
short_description: Tune the kernel and the disks under some folders
description:
  - The work of the role C(brokerlab.kafka.tuning), whose variables describe each option.
  - Whatever an earlier run set and this one does not ask for goes back to its original.
  - Whatever a rollout has set is left as it is, with a warning if this run asks for something else.
author: The brokerlab maintainers
options:
  profile: {type: str, default: "", description: "A name or a path. O(kernel) and O(disk) beat its values."}
  kernel: {type: dict, default: {}, description: Sysctls and transparent huge pages.}
  disk: {type: dict, default: {}, description: Queue settings and mount options.}
  paths: {type: list, elements: str, default: [], description: The folders whose disks to tune.}
  apply: {type: bool, required: true, description: "If false, only read."}
  accept_read_only: {type: bool, default: false, description: Go on without what cannot be set here.}
"""

EXAMPLES = """
- name: Tune for throughput, with a setting of our own
  brokerlab.kafka.tuning:
    profile: throughput
    kernel: {vm.swappiness: 10}
    paths: [/var/lib/kafka]
    apply: true
  become: true
"""

RETURN = """
tuning: {type: dict, returned: success, description: "The kernel and disk values in force, and adjustments."}
changes: {type: list, returned: success, description: "Each changed setting, with before and after."}
hardware: {type: dict, returned: success, description: "The host's cores, memory and system."}
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.cluster_machine import hardware
from ..module_utils.linux import HostError, read_or_empty
from ..module_utils.tuning import boot, converge, record, request, rivals, state
from ..module_utils.tuning.settings import Kernel

ARGUMENTS = {
    "kernel": {"type": "dict", "default": {}},
    "disk": {"type": "dict", "default": {}},
    "paths": {"type": "list", "elements": "path", "default": []},
    "apply": {"type": "bool", "required": True},
    "accept_read_only": {"type": "bool", "default": False},
}


def apply(
    todo: converge.Plan,
    old: state.State,
    volumes: list[request.Volume],
    kernel: Kernel,
    kept: state.State | None = None,
) -> None:
    """`kept` is the part of `old` that a rollout has taken over."""
    kept = kept or state.State()
    boot.write({state.FILE: (kept | state.State(todo.originals(), old.asked, old.capped)).text()})
    try:
        converge.carry_out(todo, kernel)
    except HostError:
        if all(kernel.read(setting) == value for setting, value in todo.before.items()):
            boot.write({state.FILE: old.text()})
        raise
    boot.write(boot.files(kept | todo.state, volumes))


def outcome(before: converge.Values, after: converge.Values, files: list[Any]) -> dict[str, Any]:
    changes = [
        {"setting": str(setting), "before": value, "after": after[setting]}
        for setting, value in sorted(before.items())
        if after[setting] != value
    ]
    diff = {
        side: "".join(f"{row['setting']} = {row[side]}\n" for row in changes) for side in ("before", "after")
    }
    kept = {"prepared": "".join(f"update {path}\n" for path in files)}
    return {"changed": bool(changes or files), "changes": changes, "diff": [diff, kept]}


def tune(args: dict[str, Any], check_mode: bool) -> dict[str, Any]:
    kernel, current, rollouts = Kernel(), state.load(), state.load(state.ROLLOUT)
    known = [*current.originals, *rollouts.originals]
    sysctls, disk = request.kernel_section(args["kernel"]), request.disk_section(args["disk"])
    volumes = request.volumes(args["paths"], known)
    asked = request.build(sysctls, disk, volumes)
    # The role's own record of what a rollout took over stays as it is, since a rollback returns to that.
    held = {
        each for setting in (*rollouts.asked, *state.rolled_out_among(current)) for each in setting.group()
    }
    kept, own = current.split(held)
    refused = {setting: asked.values.pop(setting) for setting in held & asked.values.keys()}
    result: dict[str, Any] = {"changed": False, "changes": []}

    if args["apply"]:
        request.set_aside_impossible(asked, kernel)
        if asked.impossible and not args["accept_read_only"]:
            advice = "Nothing was tuned. To go on without these, set tuning_accept_read_only to true."
            raise HostError("\n".join([*asked.impossible, advice]))
        todo = converge.plan(asked.values, own, kernel)
        if any(setting.section == "disk" for setting in kept.asked):
            volumes = request.volumes([*args["paths"], *boot.mount_points(read_or_empty(boot.SCRIPT))], known)
        files = boot.outdated(boot.files(kept | todo.state, volumes))
        after = todo.expected()
        if not check_mode:
            apply(todo, current, volumes, kernel, kept)
            after = {setting: kernel.read(setting) or "" for setting in todo.before}
            current = kept | todo.state
        result = outcome(todo.before, after, files)

    in_force = {
        "kernel": record.sysctls(sysctls, current, kernel),
        "disk": record.disks(request.volumes(args["paths"], [*known, *current.originals]), kernel),
        "read_only": kernel.is_read_only(),
        "adjustments": [
            *asked.impossible,
            *record.shortfalls(asked.values, current, kernel),
            *record.left_to_rollout(refused, kept if args["apply"] else state.State(), kernel),
            *rivals.find(asked.values if args["apply"] else own.asked),
        ],
    }
    return {**result, "tuning": in_force, "hardware": hardware()}


def main() -> None:
    module = AnsibleModule(ARGUMENTS, supports_check_mode=True)
    try:
        result = tune(module.params, module.check_mode)
    except (HostError, OSError) as error:
        module.fail_json(msg=str(error))
    if module.params["apply"] and not module.check_mode:
        for sentence in result["tuning"]["adjustments"]:
            module.warn(sentence)
    module.exit_json(**result)


if __name__ == "__main__":
    main()
