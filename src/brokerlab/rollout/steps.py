"""Changing one node, and changing it back. Both can be taken up again from any stage in the journal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from brokerlab.agents.admin import Setting
from brokerlab.agents.link import CommandFailed
from brokerlab.errors import LabError
from brokerlab.production import safety
from brokerlab.production.model import Node
from brokerlab.production.restarts import NotBack, Restarts
from brokerlab.rollout import dynamic
from brokerlab.rollout.model import Change, Harm, Progress, Record
from brokerlab.rollout.site import Site

_TAKE_SECONDS = 30.0
# These say nothing against the profile.
_NO_ANSWER = ("TimeoutException", "DisconnectException", "NetworkException")


class Steps:
    def __init__(self, site: Site, record: Record, restarts: Restarts, say: Callable[[str], None]) -> None:
        self._site = site
        self._cluster = site.cluster
        self._record = record
        self._restarts = restarts
        self._say = say

    def change(self, node: Node) -> None:
        progress = self._record.progress[node.name]
        plan, fresh = progress.plan, progress.stage == "changing"
        if fresh:
            self._say(
                f"{node.name}: changing {', '.join(dict.fromkeys(each.key for each in plan.own_changes))}"
            )
            with _harmful():
                if plan.kernel:
                    self._site.put_kernel(node, plan.kernel, back=False)
                if plan.open_files:
                    self._site.limit_open_files(node, int(plan.open_files.after))
                for change in plan.changes:
                    if change.is_dynamic:
                        self._set(node, change.key, change.after)
                self._site.put_files(node, plan, back=False)
            if plan.restarts:
                progress.stage, progress.stale_process = "restarting", self._cluster.status(node).process
                self._site.save(self._record)
        if progress.stage == "restarting":
            try:
                self._restart(node, progress, fresh)
                self._restarts.wait_until_back(node, progress.stale_process)
            except NotBack as error:
                raise Harm(str(error)) from None
        view = self._restarts.wait_for(lambda view: safety.not_back(node, view))
        if left := self._site.plan(node, view).own_changes:
            values = ", ".join(f"{each.key} is {each.before or 'unset'}, not {each.after}" for each in left)
            raise Harm(
                f"{node.name} did not take the profile: {values}. Something else sets these at its start."
            )
        progress.stage = "changed"
        self._site.save(self._record)

    def undo(self, *nodes: Node) -> None:
        """Each is started before any is waited for, so give several only if they are all down."""
        for node in nodes:
            self._begin_undo(node, self._record.progress[node.name])
        for node in nodes:
            self._end_undo(node, self._record.progress[node.name])

    def _begin_undo(self, node: Node, progress: Progress) -> None:
        plan, fresh = progress.plan, progress.stage != "restarting_back"
        if fresh:
            self._say(f"{node.name}: changing back")
            self._let_restart_end(node, progress)
            progress.stage = "undoing"
            self._site.save(self._record)
            if plan.kernel:
                self._site.put_kernel(node, plan.kernel, back=True)
            self._site.put_files(node, plan, back=True)
            process = self._cluster.status(node).process
            # Any process but the first may have read the profile's files, whoever started it.
            tainted = process != progress.first_process and any(swap.read_at_start for swap in plan.swaps)
            if tainted or process is None:
                self._relieve(node, progress, process)
                progress.stage, progress.stale_process = "restarting_back", process
                self._site.save(self._record)
        if progress.stage == "restarting_back":
            self._restart(node, progress, fresh)

    def _end_undo(self, node: Node, progress: Progress) -> None:
        plan = progress.plan
        if progress.stage == "restarting_back":
            self._restarts.wait_until_back(node, progress.stale_process)
        if plan.open_files and plan.open_files.before:
            self._site.limit_open_files(node, int(plan.open_files.before))
        if changes := [change for change in plan.changes if change.is_dynamic]:
            self._align_pools(node, changes)
            for change in changes:
                self._set_back(node, change)
        self._cluster.end_restart(node)
        progress.stage = "undone"
        self._site.save(self._record)

    def set_cluster_wide(self, back: bool) -> None:
        for change in self._record.cluster_wide:
            value = change.before if back else change.after
            self._say(f"The whole cluster: setting {change.key} to {value}")
            with _harmful():
                self._site.alter(None, {change.key: value})
            for node in self._cluster.nodes:
                if node.is_broker and not back:
                    self._wait_for(node, change.key, value)

    def _restart(self, node: Node, progress: Progress, fresh: bool) -> None:
        status = self._cluster.status(node)
        # After a kill, the restart may be under way or over. It is not done twice.
        untouched = status.process == progress.stale_process or (status.process is None and not status.active)
        if fresh or (untouched and not status.changing):
            self._restarts.restart(node)
        progress.restarts.add(progress.stage)

    def _let_restart_end(self, node: Node, progress: Progress) -> None:
        if progress.stage != "restarting" or self._record.failure:
            return
        status = self._cluster.status(node)
        if status.changing or status.process != progress.stale_process:
            progress.restarts.add(progress.stage)
            with suppress(NotBack):
                self._restarts.wait_until_back(node, progress.stale_process)

    def _relieve(self, node: Node, progress: Progress, process: str | None) -> None:
        """Put live values back ahead of a restart that may have to wait. They are set again after it."""
        changes = [change for change in progress.plan.changes if change.is_dynamic]
        with suppress(CommandFailed, Harm):
            if changes and process and safety.is_serving(node, self._cluster.view()):
                for change in changes:
                    if change.before is not None:
                        self._set(node, change.key, change.before)

    def _align_pools(self, node: Node, changes: list[Change]) -> None:
        """Store the thread counts that the broker runs with, if it has refused the stored ones.

        One that starts with a count over twice its file's, or under half, ignores all its dynamic values. It
        then refuses any request that leaves one such count in place.
        """
        settings = self._site.settings(node)
        refused = {
            key: now.value
            for key in (change.key for change in changes if dynamic.is_pool(change.key))
            if (now := settings.get(key))
            and not dynamic.same(now.by_source.get(dynamic.OWN, now.value), now.value)
        }
        if refused:
            self._site.alter(node, refused)
            for key, value in refused.items():
                self._wait_for(node, key, value, own=True)

    def _set_back(self, node: Node, change: Change) -> None:
        if change.overridden or self._setting(node, change.key).source == dynamic.OWN:
            if change.before is not None:
                self._set(node, change.key, change.before)
            if not change.overridden:
                self._site.alter(node, {change.key: None})
                self._wait_for(node, change.key, None)

    def _set(self, node: Node, key: str, goal: str) -> None:
        now = self._setting(node, key)
        if now.source == dynamic.OWN and dynamic.same(now.value, goal):
            return
        for value in dynamic.steps(key, now.value, goal):
            self._site.alter(node, {key: value})
            self._wait_for(node, key, value, own=True)

    def _wait_for(self, node: Node, key: str, value: str | None, own: bool = False) -> None:
        """Until the broker has taken a value, or with None has dropped its own."""
        deadline = self._cluster.now() + _TAKE_SECONDS
        while True:
            now = self._setting(node, key)
            values = (now.value, now.by_source.get(now.source, now.value))
            taken = value is None or all(dynamic.same(each, value) for each in values)
            if (now.source == dynamic.OWN) == own and taken:
                return
            if self._cluster.now() > deadline:
                raise Harm(
                    f"{node.name} did not take {key}={value or '(removed)'}: it still has {now.value}."
                )
            self._cluster.sleep(0.1)

    def _setting(self, node: Node, key: str) -> Setting:
        if setting := self._site.settings(node).get(key):
            return setting
        raise LabError(
            f"{node.name} no longer has the setting {key}. Has Kafka been upgraded since the plan?"
        )


@contextmanager
def _harmful() -> Iterator[None]:
    try:
        yield
    except CommandFailed as error:
        if error.kind in _NO_ANSWER:
            raise
        raise Harm(f"A setting was refused. {error}") from None
