"""Watching the cluster for a while, before any change and after each wave."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from brokerlab.kafka import safety
from brokerlab.kafka.restart_gate import Unsafe
from brokerlab.kafka.view import Node
from brokerlab.production.restarts import Restarts
from brokerlab.rollout import gate
from brokerlab.rollout.model import Harm, Options, Reading, Record, Verdict
from brokerlab.rollout.target import Meter, RolloutTarget

_LOOK_SECONDS = 5.0
_EARLY_SECONDS = 30.0


class Soak:
    def __init__(
        self, site: RolloutTarget, options: Options, restarts: Restarts, say: Callable[[str], None]
    ) -> None:
        self._site = site
        self._cluster = site.cluster
        self._options = options
        self._restarts = restarts
        self._say = say
        self.bounds = gate.Bounds(options.tolerance, options.latency_floor_ms, options.min_requests)

    def baseline(self, before: str = "any change") -> dict[str, Reading]:
        seconds = self._options.soak_seconds
        self._say(f"Measuring every broker for {seconds:g} s, before {before}")
        with self._site.meter() as read:
            self._cluster.sleep(seconds)
            return read(seconds)

    def fresh_baseline(self, record: Record, changed: Sequence[Node], wave: str) -> dict[str, Reading]:
        """Raises Harm if the earlier waves have done harm since their soaks, which it would hide."""
        brokers = [node.name for node in changed if node.is_broker]
        suspects = None
        for _ in range(2):
            readings = self.baseline(f"wave {wave}")
            verdict = gate.crept(record.before, readings, brokers, self.bounds, suspects)
            if verdict.outcome != "failed":
                return readings
            suspects = gate.suspects_in(verdict)
            self._say(" ".join(verdict.reasons))
        record.after = readings
        raise Harm(f"The gate failed before wave {wave}. {' '.join(verdict.reasons)}")

    def judge(self, record: Record, changed: Sequence[Node], newest: Sequence[str]) -> Verdict:
        """Leaves the figures in `record.after`."""
        brokers = {*newest, *(node.name for node in changed if node.is_broker)}
        processes = [(node, self._cluster.status(node).process) for node in changed]
        # A journal from before each wave had a baseline has only the first.
        baseline = record.baseline or record.before

        def soak(read: Meter, suspects: gate.Suspects | None = None) -> tuple[Verdict, bool]:
            """Also says whether the figures were far over the limit. Only that ends a soak early."""
            looks: list[gate.Suspects] = [set(), set()]
            for seconds in self._watch(processes, self._options.soak_seconds):
                record.after = read(seconds)
                far = partial(gate.judge, baseline, record.after, brokers, newest, self.bounds.doubled())
                verdict = far()
                # One hiccup can fill a short window, so it takes three looks in a row, or the whole soak.
                is_whole = seconds == self._options.soak_seconds
                if verdict.outcome == "failed" and (
                    is_whole or far(looks[-1] & looks[-2]).outcome == "failed"
                ):
                    return verdict, True
                looks.append(gate.suspects_in(verdict))
            verdict = gate.judge(baseline, record.after, brokers, newest, self.bounds, suspects)
            crept = gate.crept(record.before, record.after, brokers, self.bounds, suspects)
            return crept if crept.outcome == "failed" and verdict.outcome != "failed" else verdict, False

        with self._site.meter() as read:
            for seconds in self._watch(processes, self._options.warmup_seconds):
                if reasons := gate.failures(baseline, warming := read(seconds), self.bounds, brokers):
                    record.after = warming
                    return Verdict(outcome="failed", reasons=reasons)
            verdict, far_over = soak(read)
            if verdict.outcome == "failed" and not far_over:
                doubt = f"A first soak was over the limit, and was repeated. {' '.join(verdict.reasons)}"
                self._say(f"Soaking once more, to tell harm from chance. {' '.join(verdict.reasons)}")
                verdict, _ = soak(read, gate.suspects_in(verdict))
                verdict.reasons.append(doubt)
        if verdict.outcome != "failed":
            self._check_in_sync(changed)
        return verdict

    def _watch(self, processes: Sequence[tuple[Node, str | None]], length: float) -> Iterator[float]:
        """Wait, while these processes stay up. Yields the seconds so far, now and then and at the end."""
        began, seconds = self._cluster.now(), 0.0
        while seconds < length:
            seconds = min(seconds + _EARLY_SECONDS, length)
            while (left := began + seconds - self._cluster.now()) > 0:
                self._cluster.sleep(min(left, _LOOK_SECONDS))
                for node, process in processes:
                    if process is None or self._cluster.status(node).process != process:
                        raise Harm(f"{node.name} went down during the soak. {self._cluster.last_words(node)}")
            yield seconds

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
