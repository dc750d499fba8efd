"""The loop that takes a rollout forward, wave by wave, or back."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

from brokerlab.errors import LabError
from brokerlab.kafka import safety
from brokerlab.kafka.restart_gate import Unsafe
from brokerlab.kafka.view import Node
from brokerlab.production.inventory import Limits
from brokerlab.production.restarts import Restarts
from brokerlab.rollout import gate, order
from brokerlab.rollout.model import Harm, Options, Progress, Reading, Record, Span, Wave
from brokerlab.rollout.rollback import Rollback, Withheld
from brokerlab.rollout.soak import Soak
from brokerlab.rollout.steps import Steps
from brokerlab.rollout.target import RolloutTarget

_DRIVEN_AWAY = " If the profile may have driven the clients away, roll back."


class Engine:
    """Works on `record`, and saves it before each step. A LabError leaves it to be taken up again."""

    def __init__(
        self,
        site: RolloutTarget,
        record: Record,
        options: Options,
        limits: Limits,
        say: Callable[[str], None],
        withheld: Withheld = lambda _: {},
    ) -> None:
        self._site = site
        self._record = record
        self._options = options
        self._limits = limits
        self._say = say
        self._nodes = {node.name: node for node in site.cluster.nodes}
        self._restarts = Restarts(site.cluster, limits, say)
        self._steps = Steps(site, record, self._restarts, say)
        self._rollback = Rollback(site, record, options, self._restarts, self._steps, withheld, say)
        self._soak = Soak(site, options, self._restarts, say)

    def forward(self) -> None:
        """Ends with the record done, paused or undone."""
        record = self._record
        if record.state != "going_back":
            try:
                self._go_on()
                return
            except Harm as harm:
                record.state, record.failure = "going_back", str(harm).strip()
                self._site.save(record)
                self._say(f"Rolling back. {record.failure}")
            except LabError:
                if not record.begun:
                    record.state = "undone"
                    self._site.save(record)
                raise
        self.back()

    def back(self) -> None:
        with self._span("rollback"):
            self._rollback.run()
        # With the end of its span.
        self._site.save(self._record)

    def _go_on(self) -> None:
        record = self._record
        record.state = "going"
        just_measured = None
        if not record.begun:
            # Unless the journal has this one, a rollback after a kill would take back the one before it.
            self._site.save(record)
            with self._span("baseline", record.waves[0].name):
                record.before = just_measured = self._soak.baseline()
        for wave in [wave for wave in record.waves if not wave.closed]:
            if not (wave.nodes or (wave.kind == "cluster" and record.cluster_wide_begun)):
                self._set_baseline(wave, just_measured)
            with self._span("change", wave.name):
                self._fill(wave)
            with self._span("soak", wave.name):
                self._gate(wave)
            just_measured = record.after
            wave.closed = True
            if wave is record.waves[-1]:
                break
            record.state = "paused" if self._options.pause else "going"
            self._site.save(record)
            if record.state == "paused":
                return
        record.state = "done"
        self._site.save(record)

    def _set_baseline(self, wave: Wave, just_measured: dict[str, Reading] | None) -> None:
        """The soak that has just ended serves. After a pause, the load may be another."""
        record, bounds = self._record, self._soak.bounds
        if just_measured is None:
            self._site.save(record)
            with self._span("baseline", wave.name):
                just_measured = self._soak.fresh_baseline(record, self._changed(), wave.name)
        record.baseline = readings = just_measured
        candidates, where = list(readings), "the busiest broker"
        if not record.begun:
            brokers = [name for name in record.pending if name in readings] or candidates
            candidates, where = [self._options.canary] if self._options.canary else brokers, "the canary"
        if not any(gate.has_traffic(readings, name, bounds) for name in candidates):
            most = max((readings[name].requests for name in candidates if name in readings), default=0)
            self._unjudged(
                f"The gate cannot judge wave {wave.name}. There is too little traffic to judge by: "
                f"{most:.0f} produce requests on {where} in {self._options.soak_seconds:g} s, where it takes "
                f"{bounds.min_requests}.{_DRIVEN_AWAY if record.begun else ''}"
            )

    def _changed(self) -> list[Node]:
        return [self._nodes[name] for name in self._record.progress]

    def _fill(self, wave: Wave) -> None:
        record = self._record
        for name in wave.nodes:
            if name in record.progress and record.progress[name].stage != "changed":
                self._steps.change(self._nodes[name])
        while len(wave.nodes) < wave.size:
            self._begin_next(wave)
        if wave.kind == "cluster":
            self._restarts.wait_until_well()
            record.cluster_wide_begun = True
            self._site.save(record)
            self._steps.set_cluster_wide(back=False)

    def _begin_next(self, wave: Wave) -> None:
        record, nodes = self._record, self._site.cluster.nodes
        view = self._restarts.wait_until_well()
        taken = [self._nodes[name] for each in record.waves for name in each.nodes]
        waiting = [self._nodes[name] for name in record.pending if self._nodes[name] not in taken]
        waiting = [node for node in waiting if node.is_broker == (wave.kind == "brokers")]
        if not taken:
            busy = [node for node in waiting if gate.has_traffic(record.before, node.name, self._soak.bounds)]
            waiting = [node for node in waiting if node.name == self._options.canary] or busy or waiting
        node = order.next_node(waiting, taken, view, record.before)
        # Planned afresh: a rollout can last days, and what it puts back must be what it found.
        plan = self._site.plan(node, view)
        objections = [f"{node.name}: {refusal}" for refusal in plan.refusals]
        if plan.restarts:
            objections += safety.restart_risks(node, nodes, view, self._limits.waivers)
        if objections:
            raise Unsafe("\n".join(objections))
        if plan.own_changes:
            self._site.stash(node, plan)
            process = self._site.cluster.status(node).process
            record.progress[node.name] = Progress(plan=plan, first_process=process)
        wave.nodes.append(node.name)
        self._site.save(record)
        if plan.own_changes:
            self._steps.change(node)

    def _gate(self, wave: Wave) -> None:
        record, options = self._record, self._options
        self._say(f"Wave {wave.name}: soaking for {options.warmup_seconds:g} + {options.soak_seconds:g} s")
        newest = wave.nodes if wave.kind == "brokers" else list(record.before)
        wave.verdict = self._soak.judge(record, self._changed(), newest)
        reasons = " ".join(wave.verdict.reasons)
        if wave.verdict.outcome == "failed":
            raise Harm(f"The gate failed after wave {wave.name}. {reasons}")
        self._say(f"Wave {wave.name}: {wave.verdict.outcome}. {reasons}".strip())
        if wave.verdict.outcome == "unjudged":
            self._site.save(record)
            self._unjudged(f"The gate cannot judge wave {wave.name}. {reasons}{_DRIVEN_AWAY}")

    def _unjudged(self, why: str) -> None:
        if not self._options.accept_unjudged:
            raise LabError(
                f"{why}\nRun it under load, raise rollout_soak_seconds, or go on without that evidence with "
                "rollout_accept_unjudged=true."
            )

    @contextmanager
    def _span(
        self, kind: Literal["baseline", "change", "soak", "rollback"], wave: str = ""
    ) -> Iterator[None]:
        span = Span(kind=kind, wave=wave, began=time.time())
        self._record.timeline.append(span)
        try:
            yield
        finally:
            span.ended = time.time()
