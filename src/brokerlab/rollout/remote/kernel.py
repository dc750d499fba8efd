"""Sysctls and disk settings, through the code of the role `tuning`.

That role puts back whatever it is no longer asked for. A rollout leaves alone all that it does not name.
"""

from __future__ import annotations

from dataclasses import astuple
from pathlib import Path
from typing import Any

from ansible_collections.brokerlab.kafka.plugins.module_utils import linux
from ansible_collections.brokerlab.kafka.plugins.module_utils.tuning import (
    boot,
    converge,
    request,
    rivals,
    state,
)
from ansible_collections.brokerlab.kafka.plugins.module_utils.tuning.settings import Kernel, Setting

from brokerlab.production.remote.server import command
from brokerlab.production.remote.state import need_lock


class _Job:
    def __init__(self, kernel: dict[str, str], disk: dict[str, str], paths: list[str]) -> None:
        self._old = state.load()
        self._volumes = request.volumes(paths, self._old.originals)
        self.asked = request.build(request.kernel_section(kernel), request.disk_section(disk), self._volumes)
        request.set_aside_impossible(self.asked, Kernel())
        self._named = {each for setting in self.asked.values for each in setting.group()}
        near = self._part(named=True)
        # A scheduler and its queue size stand together, where one sysctl of a pair displaces the other.
        partners = {each: value for each, value in near.asked.items() if each.kind == "queue"}
        self.todo = converge.plan({**partners, **self.asked.values}, near, Kernel())

    def boot_files(self) -> dict[Path, str]:
        rest, new = self._part(named=False), self.todo.state
        whole = state.State(
            {**rest.originals, **new.originals}, {**rest.asked, **new.asked}, {**rest.capped, **new.capped}
        )
        return dict(boot.files(whole, self._volumes))

    def _part(self, named: bool) -> Any:
        parts = (self._old.originals, self._old.asked, self._old.capped)
        return state.State(
            *({k: v for k, v in part.items() if (k in self._named) == named} for part in parts)
        )


@command
def plan_kernel(kernel: dict[str, str], disk: dict[str, str], paths: list[str]) -> dict[str, Any]:
    job = _Job(kernel, disk, paths)
    before, files = job.todo.before, job.boot_files()
    return {
        "values": [
            (each.kind, str(each), before[each], job.todo.state.goal(each)) for each in job.asked.values
        ],
        "before": [(*astuple(setting), value) for setting, value in before.items()],
        "boot_files": {str(path): linux.read_or_empty(path) for path in files},
        "kept": not boot.outdated(files),
        "impossible": job.asked.impossible,
        "rivals": rivals.find(job.asked.values),
    }


@command
def put_kernel(kernel: dict[str, str], disk: dict[str, str], paths: list[str]) -> None:
    need_lock()
    job = _Job(kernel, disk, paths)
    converge.carry_out(job.todo, Kernel())
    boot.write(job.boot_files())


@command
def put_kernel_back(before: list[list[str]], boot_files: dict[str, str]) -> None:
    need_lock()
    values = {Setting(*row[:3]): row[3] for row in before}
    converge.carry_out(converge.Plan({}, values, state.State()), Kernel())
    boot.write({Path(path): text for path, text in boot_files.items()})
