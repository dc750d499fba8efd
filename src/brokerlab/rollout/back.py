"""Taking a rollout back, as far as is safe."""

from collections.abc import Callable, Mapping

from brokerlab.errors import LabError
from brokerlab.production import safety
from brokerlab.production.model import Node
from brokerlab.production.restarts import Restarts
from brokerlab.rollout import order
from brokerlab.rollout.model import Options, Record
from brokerlab.rollout.site import Site
from brokerlab.rollout.steps import Steps

# Gives the keys whose earlier values may not be put back now, each with a sentence that says why.
Withheld = Callable[[Record], Mapping[str, str]]


class Rollback:
    def __init__(
        self,
        site: Site,
        record: Record,
        options: Options,
        restarts: Restarts,
        steps: Steps,
        withheld: Withheld,
        say: Callable[[str], None],
    ) -> None:
        self._site = site
        self._record = record
        self._options = options
        self._restarts = restarts
        self._steps = steps
        self._withheld = withheld
        self._say = say
        self._nodes = {node.name: node for node in site.cluster.nodes}

    def run(self) -> None:
        record = self._record
        self._check_unedited()
        record.state = "going_back"
        self._site.save(record)
        # No node may restart while another keeps crashing. With its old files, systemd's next try mends it.
        for node in self._left():
            if self._site.cluster.status(node).crashes:
                self._site.put_files(node, record.progress[node.name].plan, back=True)
        self._steps.undo(*self._down(self._left()))
        if record.cluster_wide_begun:
            self._steps.set_cluster_wide(back=True)
        while left := self._left():
            self._steps.undo(*self._next_to_undo(left))
        record.state = "undone"
        self._site.save(record)

    def _left(self) -> list[Node]:
        return [self._nodes[name] for name, each in self._record.progress.items() if each.stage != "undone"]

    def _down(self, nodes: list[Node]) -> list[Node]:
        return [node for node in nodes if self._site.cluster.status(node).process is None]

    def _next_to_undo(self, left: list[Node]) -> list[Node]:
        """One node, or all that are down: alone, one of those may find no quorum to join."""
        if down := self._down(left):
            return down
        if midway := [node for node in left if self._record.progress[node.name].stage != "changed"]:
            return midway[-1:]
        view = self._restarts.wait_for(lambda _: [])
        return [order.next_to_undo(left, view, [node for node in left if safety.not_back(node, view)])]

    def _check_unedited(self) -> None:
        edited = [
            f"{name}: {path}"
            for name, progress in self._record.progress.items()
            if progress.stage != "undone"
            for path in self._site.edited(self._nodes[name], progress.plan)
        ]
        if edited and not self._options.discard_edits:
            raise LabError(
                f"These files were edited after the rollout changed them: {safety.listed(edited)}. Rolling "
                "back would lose those edits. Undo them, or accept that with rollout_discard_edits=true."
            )
