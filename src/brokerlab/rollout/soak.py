"""Watching the cluster for a while, before any change and after each wave."""

from collections.abc import Callable, Sequence

from brokerlab.production import safety
from brokerlab.production.model import Node
from brokerlab.production.restarts import Restarts, Unsafe
from brokerlab.rollout import gate
from brokerlab.rollout.model import Harm, Options, Reading, Record, Verdict
from brokerlab.rollout.site import Site

_LOOK_SECONDS = 5.0
_EARLY_SECONDS = 30.0


class Soak:
    def __init__(self, site: Site, options: Options, restarts: Restarts, say: Callable[[str], None]) -> None:
        self._site = site
        self._cluster = site.cluster
        self._options = options
        self._restarts = restarts
        self._say = say
        self.bounds = gate.Bounds(options.tolerance, options.latency_floor_ms, options.min_requests)

    def baseline(self) -> dict[str, Reading]:
        seconds = self._options.soak_seconds
        self._say(f"Measuring every broker for {seconds:g} s, before any change")
        with self._site.meter() as read:
            self._cluster.sleep(seconds)
            return read(seconds)

    def judge(self, record: Record, changed: Sequence[Node], newest: Sequence[str]) -> Verdict:
        """Leaves the figures in `record.after`."""
        options, began = self._options, self._cluster.now()
        brokers = {*newest, *(node.name for node in changed if node.is_broker)}
        processes = {node.name: self._cluster.status(node).process for node in changed}
        # Part of a soak is weaker evidence, so only far worse figures end it early.
        loose = gate.Bounds(2 * options.tolerance, 2 * options.latency_floor_ms, options.min_requests)
        with self._site.meter() as read:
            self._watch(changed, processes, began + options.warmup_seconds)
            began, seconds = self._cluster.now(), 0.0
            while seconds < options.soak_seconds:
                seconds = min(seconds + _EARLY_SECONDS, options.soak_seconds)
                self._watch(changed, processes, began + seconds)
                record.after = read(seconds)
                bounds = loose if seconds < options.soak_seconds else self.bounds
                verdict = gate.judge(record.before, record.after, brokers, newest, bounds)
                if verdict.outcome == "failed":
                    return verdict
        self._check_in_sync(changed)
        return verdict

    def _watch(self, changed: Sequence[Node], processes: dict[str, str | None], until: float) -> None:
        while (left := until - self._cluster.now()) > 0:
            self._cluster.sleep(min(left, _LOOK_SECONDS))
            for node in changed:
                process = self._cluster.status(node).process
                if process is None or process != processes[node.name]:
                    raise Harm(f"{node.name} went down during the soak. {self._cluster.last_words(node)}")

    def _check_in_sync(self, changed: Sequence[Node]) -> None:
        try:
            self._restarts.wait_until_well()
        except Unsafe:
            view = self._cluster.view()
            others_up = all(
                safety.is_serving(node, view) for node in self._cluster.nodes if node not in changed
            )
            lagging = [reason for node in changed for reason in safety.not_back(node, view)]
            if lagging and others_up and not view.moving:
                raise Harm(" ".join(lagging)) from None
            raise
