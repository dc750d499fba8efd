"""Taking a rollout back, as far as is safe: live values everywhere, then files everywhere, then restarts."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager

from brokerlab.errors import LabError
from brokerlab.formatting import sentence
from brokerlab.kafka import safety
from brokerlab.kafka.restart_gate import Unsafe
from brokerlab.kafka.view import Node, View
from brokerlab.production.restarts import NotBack, Restarts
from brokerlab.rollout import order
from brokerlab.rollout.live_values import LiveValues
from brokerlab.rollout.model import Options, Record, nodes_by_text
from brokerlab.rollout.steps import Steps, is_untouched
from brokerlab.rollout.target import RolloutTarget

# Gives the keys whose earlier values may not be put back now, each with a sentence that says why.
Withheld = Callable[[Record], Mapping[str, str]]
# Stands for a node in `Record.passed_over`, for the cluster-wide values.
CLUSTER = "the whole cluster"

_WAITS = "Its files are back, and it is waiting for a restart."
_RESTARTED = "It was restarted with its old files."


class Rollback:
    def __init__(
        self,
        site: RolloutTarget,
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
        # Found with no JVM as their files went back. A start script may have the profile's flags already.
        self._unstarted: set[str] = set()
        self._ready: set[str] = set()  # those of which only live values can be left

    def run(self) -> None:
        """Ends with the record undone, or raises a LabError that names what was passed over."""
        record = self._record
        withheld = self._withheld(record)
        record.state, record.passed_over = "going_back", {}
        self._ready, self._unstarted = set(), set()
        self._site.save(record)
        live = LiveValues(self._site, record, self._steps, withheld)
        live.put_back(self._left()[::-1], cluster_wide=True)
        # A node that the rollout was still restarting could not take its values then.
        midway = [node for node in self._left() if record.progress[node.name].stage == "restarting"]
        for node in self._left():
            with self._passing_over(node):
                self._put_files_back(node, withheld)
        done = [node for node in self._left() if node.name in self._ready and not live.faults[node.name]]
        self._finish(live, [*done, *(node for node in midway if node not in done)])
        while self._waiting():
            self._restart_next(live)
        self._finish(live, [], retry=True)
        self._end(live, withheld)

    def _left(self) -> list[Node]:
        return [self._nodes[name] for name in self._record.not_undone]

    def _waiting(self) -> list[Node]:
        settled = self._ready | self._record.passed_over.keys()
        return [node for node in self._left() if node.name not in settled]

    def _put_files_back(self, node: Node, withheld: Mapping[str, str]) -> None:
        progress = self._record.progress[node.name]
        reasons = list(dict.fromkeys(withheld[c.key] for c in progress.plan.changes if c.key in withheld))
        if not self._options.discard_edits and (edited := self._site.edited(node, progress.plan)):
            reasons.insert(
                0,
                f"{', '.join(edited)} was edited after the rollout changed it, and rolling back would lose "
                "that. Undo the edit, or accept its loss with rollout_discard_edits=true.",
            )
        if reasons:
            self._record.passed_over[node.name] = " ".join(reasons)
            return
        fresh = self._steps.put_files_back(node)
        if progress.stage != "restarting_back":
            self._ready.add(node.name)
        elif fresh and progress.stale_process is None:
            self._unstarted.add(node.name)

    def _finish(self, live: LiveValues, nodes: Sequence[Node], retry: bool = False) -> None:
        """With `retry`, every live value that Kafka or a host did not take before is tried again."""
        if retry:
            nodes = [*nodes, *(node for node in self._left() if live.faults[node.name] and node not in nodes)]
        live.put_back(nodes, cluster_wide=retry)
        for node in nodes:
            if node.name in self._ready and not live.faults[node.name]:
                with self._passing_over(node):
                    self._steps.end_undo(node)

    def _restart_next(self, live: LiveValues) -> None:
        down, under_way = self._not_running_as_found(self._waiting())
        if down or under_way:
            # All together: alone, one of them may find no quorum to join.
            self._restart(down, under_way)
            self._finish(live, [*down, *under_way], retry=True)
            return
        nodes, working = self._wait_for_turn()
        if not nodes or any(self._not_running_as_found(nodes)):
            return
        nodes = [node for node in nodes if node in self._waiting()]
        if not self._restart(nodes) and working:
            # The old files may no longer start any node. That must not be found out on each in turn.
            self._hold(f"{nodes[0].name} did not come back from its restart, so no other was risked.")
        self._finish(live, nodes, retry=not working)

    def _not_running_as_found(self, nodes: Sequence[Node]) -> tuple[list[Node], list[Node]]:
        """Those that are down, and those whose restart has begun since their files went back."""
        down, under_way = [], []
        for node in nodes:
            with self._passing_over(node):
                status = self._site.cluster.status(node)
                due = node.name in self._unstarted or is_untouched(self._record.progress[node.name], status)
                if not due:
                    under_way.append(node)
                elif status.process is None:
                    down.append(node)
        return down, under_way

    def _wait_for_turn(self) -> tuple[list[Node], bool]:
        """The nodes to restart now, and whether they are at work. One wait serves all that are left."""
        waiting, cluster = self._waiting(), self._site.cluster
        stages = ("restarting", "restarting_back")
        # A host that is out of reach may be in the middle of a restart of ours.
        unsure = {name for name, each in self._record.progress.items() if each.stage in stages}
        chosen: list[Node] = []
        risks: dict[str, list[str]] = {}

        def objections(view: View) -> list[str]:
            nonlocal chosen, risks
            chosen, risks = next_restarts(waiting, cluster.nodes, view, self._restarts.waivers, unsure)
            return [] if chosen else [line for lines in risks.values() for line in lines]

        if not waiting:
            return [], False
        try:
            view = self._restarts.wait_for(objections)
        except LabError as error:
            if not any(self._not_running_as_found(waiting)):
                for name, lines in risks.items():
                    self._record.passed_over.setdefault(name, f"{_WAITS} {' '.join(lines)} Put that right.")
                self._hold(
                    f"{sentence(str(error))} If only a restart can mend that, restart the unit yourself."
                )
            return [], False
        return chosen, _at_work(chosen[0], view)

    def _restart(self, nodes: Sequence[Node], under_way: Sequence[Node] = ()) -> bool:
        """Each is started before any is waited for. False if one was seen not to come back."""
        record, cluster = self._record, self._site.cluster
        for node in nodes:
            with self._passing_over(node):
                if node.name in self._unstarted:
                    record.progress[node.name].stale_process = cluster.status(node).process
                    self._site.save(record)
                self._restarts.begin(node)
        begun = [node for node in (*nodes, *under_way) if node.name not in record.passed_over]
        since, well = cluster.now(), True
        for node in begun:
            record.progress[node.name].restarts.add("restarting_back")
        for index, node in enumerate(begun):
            progress = record.progress[node.name]
            with self._passing_over(node):
                try:
                    self._restarts.wait_until_back(node, progress.stale_process, since=since, going_back=True)
                    self._ready.add(node.name)
                except NotBack as error:
                    record.passed_over[node.name], well = f"{_RESTARTED} {error}", False
                    if cluster.status(node).process is None:
                        # So that the next run starts it, even if its unit stays active with no JVM.
                        progress.stale_process = None
                except Unsafe as error:
                    # Kafka answers nothing, and would take as long over each of the rest.
                    record.passed_over |= {each.name: f"{_RESTARTED} {error}" for each in begun[index:]}
                    return False
        return well

    def _hold(self, why: str) -> None:
        for node in self._waiting():
            self._record.passed_over[node.name] = f"{_WAITS} {why}"

    @contextmanager
    def _passing_over(self, node: Node) -> Iterator[None]:
        try:
            yield
        except LabError as error:
            self._ready.discard(node.name)
            self._record.passed_over[node.name] = (
                f"{sentence(str(error))} Mend its host, or the SSH link to it."
            )
            # If it was the journal that failed, this fails too, and nothing more is done without it.
            self._site.save(self._record)

    def _end(self, live: LiveValues, withheld: Mapping[str, str]) -> None:
        record = self._record
        reasons = {}
        for node in self._left():
            first = record.passed_over.get(node.name, "")
            # A host that is out of reach fails each step with the same words.
            more = [each for each in live.faults[node.name] if each.split(": ", 1)[-1] not in first]
            reasons[node.name] = [first, *more]
        kept = [withheld[c.key] for c in record.begun_cluster_wide if c.key in withheld]
        if kept or live.cluster_faults:
            reasons[CLUSTER] = [*kept, *live.cluster_faults]
        record.passed_over = {name: " ".join(filter(None, lines)) for name, lines in reasons.items()}
        if not record.passed_over:
            record.state = "undone"
        self._site.save(record)
        if record.passed_over:
            raise LabError(_account(record.passed_over))


def next_restarts(
    waiting: Sequence[Node],
    nodes: Sequence[Node],
    view: View,
    waivers: safety.Waivers,
    unsure: Collection[str],
) -> tuple[list[Node], dict[str, list[str]]]:
    """The nodes to restart now, and what stands against each that was tried before them.

    That is one node, or several that do no work: one of those may be unable to return without another. Nodes
    in `unsure` count as absent if their hosts cannot be reached.
    """
    doubted = {name for name in unsure if view.statuses[name] is None}
    unwell = [node for node in waiting if safety.not_back(node, view)]
    rest = list(waiting)
    chosen: list[Node] = []
    risks: dict[str, list[str]] = {}
    while rest:
        node = order.next_to_undo(rest, view, unwell)
        rest.remove(node)
        idle = not _at_work(node, view)
        if chosen and not idle:
            continue
        seen = safety.on_kafkas_word(view, doubted)
        if found := safety.rollback_risks(node, nodes, seen, waivers):
            risks[node.name] = found
        elif not idle:
            return [node], risks
        else:
            chosen.append(node)
            doubted.add(node.name)
    return chosen, risks


def _at_work(node: Node, view: View) -> bool:
    return safety.is_serving(node, view) or not safety.is_idle(node, view)


def _account(passed_over: Mapping[str, str]) -> str:
    lines = [f"{', '.join(group)}: {reason}" for reason, group in nodes_by_text(passed_over.items()).items()]
    return "\n".join(["The rollback did all that it safely could, and passed over these:", *lines])
