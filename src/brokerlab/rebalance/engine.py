"""Applying a plan, a batch at a time. All that it asks of Kafka can be asked twice, after a kill."""

import math
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from brokerlab.errors import LabError
from brokerlab.formatting import count
from brokerlab.inputs.units import show_size, show_time
from brokerlab.kafka import safety
from brokerlab.kafka.admin import Name
from brokerlab.kafka.restart_gate import Unsafe
from brokerlab.rebalance import plan_text, retention, rules, space, throttles
from brokerlab.rebalance.cancel import CallOff
from brokerlab.rebalance.directories import Directories
from brokerlab.rebalance.options import Options
from brokerlab.rebalance.plan import KINDS, Step, predict
from brokerlab.rebalance.record import Pace, Record
from brokerlab.rebalance.snapshot import Place, Snapshot
from brokerlab.rebalance.target import PROGRESS_SECONDS, Look, RebalanceTarget, without
from brokerlab.remote.link import CommandFailed

_CHECK_SECONDS = 60.0
_LEADERS_A_BATCH = 100
_MOST_OBJECTIONS = 20


class Outdated(LabError):
    """The plan does not suit the cluster as it is now."""


class Stalled(LabError):
    """The moves in flight have stopped coming nearer."""


def next_batch(steps: Sequence[Step], pending: Sequence[int], per_broker: int) -> list[int]:
    """Steps of the cheapest kind that is left, of which no broker sends or takes more than `per_broker`."""
    kind = min((steps[number].kind for number in pending), key=KINDS.index)
    alike = [number for number in pending if steps[number].kind == kind]
    if kind in ("leader", "new"):
        return alike[:_LEADERS_A_BATCH] if kind == "leader" else alike
    busy: Counter[int] = Counter()
    batch = []
    for number in alike:
        step = steps[number]
        brokers = {place.broker for place in step.copies} | set(step.old_brokers[:1] if step.joining else ())
        if all(busy[broker] < per_broker for broker in brokers):
            busy.update(brokers)
            batch.append(number)
    return batch


class Engine:
    def __init__(self, site: RebalanceTarget, record: Record, options: Options, wait_seconds: float) -> None:
        self._site = site
        self._record = record
        self._options = options
        self._wait_seconds = wait_seconds
        self._steps = record.steps
        self._throttles = throttles.Throttles(site, record)
        self._directories = Directories(site, record)

    def check(self) -> Snapshot:
        """Look at the cluster as it is, and raise unless the rest of the plan suits it. Changes nothing."""
        look = self._well()
        seconds = min(self._options.window, _CHECK_SECONDS)
        self._site.say(f"Checking the plan against the cluster, for {show_time(seconds)}.")
        snapshot = self._site.observe(seconds)
        begun = {self._steps[number].key for number in self._record.begun}
        found = rules.objections(self._record.plan, snapshot, self._options, begun)
        for less in self._record.plan.shorter_retention:
            found += retention.objections(less, self._site.admin)
        if found:
            more = [f"There are {len(found) - _MOST_OBJECTIONS} more."] * (len(found) > _MOST_OBJECTIONS)
            raise Outdated(
                "\n".join(["The plan does not suit the cluster now.", *found[:_MOST_OBJECTIONS], *more])
            )
        for warning in self._directories.warnings(self._steps, look):
            self._site.say(warning)
        return snapshot

    def forward(self) -> None:
        record = self._record
        if record.batch:
            # What has been copied so far is kept. The window only gives the throttles their live rates.
            self._well()
            self._carry_out(self._site.observe(min(self._options.window, _CHECK_SECONDS / 4)))
        elif record.throttled:
            self._throttles.restore(self._well().view.brokers)
        snapshot = self.check()
        record.finished = [n for n, step in enumerate(self._steps) if rules.is_done(step, snapshot)]
        if not record.before:
            names = [mount.name for mount in snapshot.mounts]
            record.before = dict(zip(names, snapshot.loads, strict=True))
            record.predicted = dict(zip(names, predict(snapshot, self._steps), strict=True))
        while pending := sorted(set(range(len(self._steps))) - set(record.finished)):
            batch = next_batch(self._steps, pending, self._options.moves_per_broker)
            batch = self._checked(batch, self._well(), snapshot)
            record.batch, record.begun = batch, sorted({*record.begun, *batch})
            self._carry_out(snapshot)
        # Last, so that a plan that stops has deleted nothing.
        for less in record.plan.shorter_retention:
            self._well()
            if found := retention.objections(less, self._site.admin):
                raise Outdated("\n".join(found))
            self._save_going()
            self._site.admin.alter_configs("TOPIC", less.topic, {"retention.ms": str(less.to_ms)})
            was, now = plan_text.retention(less.from_ms), plan_text.retention(less.to_ms)
            self._site.say(f"{less.topic}: retention was {was}, and is {now}.")
        record.state, record.reason, record.earlier = "done", "", {}
        self._site.save(record)

    def withdraw(self, cancelled: bool, reason: str = "", stalled: bool = False) -> None:
        """Call off the moves in flight and put the throttles back, as far as the live brokers allow."""
        record = self._record
        record.state, record.reason = "cancelled" if cancelled else "stopped", reason
        self._site.save(record)
        try:
            call_off = CallOff(self._site, record, self._options, self._directories, may_finish=not stalled)
            look = call_off.run(max(self._wait_seconds, _CHECK_SECONDS))
            # A copy that is still running keeps its throttle.
            if not any(step.name in look.view.moving for step in record.in_flight):
                self._throttles.restore(look.view.brokers)
                record.finished += [n for n in record.batch if look.is_done(self._steps[n])]
                # A broker that is down goes on with a directory move when it returns.
                record.batch = [
                    number
                    for number in record.batch
                    if any(place.broker not in look.view.brokers for place in self._steps[number].copies)
                ]
            record.earlier = {resource: record.earlier[resource] for resource in record.throttled}
        finally:
            self._site.save(record)

    def _checked(self, batch: list[int], look: Look, snapshot: Snapshot) -> list[int]:
        """As much of the batch as there is room for. A plan can take days, in which others move and write."""
        steps = [self._steps[number] for number in batch]
        for step in steps:
            now, then = look.partitions.get(step.key), snapshot.by_key.get(step.key)
            if then and not (now and now.replicas == tuple(place.broker for place in then.places)):
                raise Outdated(f"{step.name} has been moved or deleted by somebody else.")
        pace = self._pace(steps, snapshot)
        # Fewer moves share the throttle, so each ends sooner and grows less. New partitions come all at once.
        while short := list(space.shortages(steps, look, pace, "starting")):
            if len(steps) == 1 or steps[0].kind == "new":
                raise Outdated("\n".join(short))
            steps.pop()
        return batch[: len(steps)]

    def _pace(self, steps: Sequence[Step], snapshot: Snapshot) -> Pace:
        return Pace(
            throttle=self._options.throttle,
            min_free=self._options.min_free,
            writes={s.name: snapshot.by_key[s.key].write for s in steps if s.key in snapshot.by_key},
            mounts={
                str(Place(mount.broker, path)): mount.name
                for mount in snapshot.mounts
                for path in mount.log_dirs
                if len(mount.log_dirs) > 1
            },
        )

    def _carry_out(self, snapshot: Snapshot) -> None:
        record, steps = self._record, self._record.in_flight
        record.pace = self._pace(steps, snapshot)
        look = self._well()
        writes: dict[Name, float] = {each.key: each.write for each in snapshot.partitions}
        self._save_going()
        self._site.say(f"Starting {plan_text.steps(steps)}: {safety.listed(step.name for step in steps)}.")
        self._throttles.set(throttles.wanted(steps, look, writes, self._options.throttle))
        self._begin([step for step in steps if not look.has_arrived(step)], look)
        look = self._see_through(steps)
        self._throttles.restore(look.view.brokers)
        record.finished, record.batch = sorted({*record.finished, *record.batch}), []
        self._site.save(record)
        self._site.say(f"{len(record.finished)} of {count(len(self._steps), 'step')} done.")

    def _begin(self, steps: Sequence[Step], look: Look) -> None:
        admin = self._site.admin
        # First, so that a broker makes its new replica in the right directory.
        self._directories.start([(step, place) for step in steps for place in step.copies], look)
        old = [
            (step, look.partitions[step.key]) for step in steps if step.before and step.key in look.partitions
        ]
        if targets := {step.key: step.new_brokers for step, now in old if now.replicas != step.new_brokers}:
            admin.reassign(targets)
        for more in self._record.plan.more_partitions:
            if more.steps[0] in steps and more.steps[0].key not in look.partitions:
                brokers = [step.new_brokers for step in more.steps]
                admin.add_partitions(more.topic, more.partitions + len(more.add), brokers)

    def _see_through(self, steps: Sequence[Step]) -> Look:
        cluster = self._site.cluster
        began = advanced = cluster.now()
        said, least, fewest = -math.inf, math.inf, len(steps)
        while True:
            self._site.pause(began)
            look = self._well()
            if not (waiting := [step for step in steps if not look.is_done(step)]):
                return look
            if gone := [step.name for step in waiting if step.before and step.key not in look.partitions]:
                raise Outdated(f"These partitions have been deleted: {safety.listed(gone)}.")
            # If a broker has just died, the next look says so.
            with suppress(CommandFailed):
                self._nudge(waiting, look)
            left = sum(map(look.bytes_left, waiting))
            if left < least or len(waiting) < fewest:
                advanced, least, fewest = cluster.now(), left, len(waiting)
            elif cluster.now() - advanced > self._options.stall:
                heading = f"These moves have come no nearer for {show_time(self._options.stall)}."
                raise Stalled("\n".join([heading, *map(look.describe, waiting)]))
            if cluster.now() - said >= PROGRESS_SECONDS and left:
                said = cluster.now()
                self._site.say(f"  {len(waiting)} of {len(steps)} moving, with {show_size(left)} to copy.")

    def _nudge(self, steps: Sequence[Step], look: Look) -> None:
        """A broker that restarts forgets where a replica was to go."""
        astray = [
            (step, place)
            for step in steps
            for place in step.after
            if place.broker in look.copies(step).current and look.copies(step).copied_to(place) is None
        ]
        self._directories.start(astray, look)
        if unled := [look.partitions[step.key] for step in steps if step.elect and look.has_arrived(step)]:
            self._site.cluster.elect(unled)

    def _well(self) -> Look:
        """The first look at which nothing but our own moves is amiss. Unknown is not healthy."""
        cluster = self._site.cluster
        began, said = cluster.now(), False
        while True:
            found = []
            try:
                view = cluster.view()
                found = safety.ailments(cluster.nodes, without(view, self._record.in_flight))
                # The copies go on while the cluster is unwell, and so does the watch on them.
                look = Look(view, self._site.admin.log_dirs())
                self._watch(look)
                if not found:
                    return look
            except CommandFailed as error:
                found = found or [f"The cluster's health is unknown: {error}"]
            if cluster.now() - began >= self._wait_seconds:
                raise Unsafe("\n".join(found))
            if not said and cluster.now() - began > 5:
                said = True
                self._site.say(f"Waiting for up to {self._wait_seconds:g} s. {found[0]}")
            self._site.pause(began)

    def _watch(self, look: Look) -> None:
        steps, options = self._record.in_flight, self._options
        pace = self._record.pace or Pace(throttle=options.throttle, min_free=options.min_free)
        self._directories.watch_leaders(steps, look)
        if short := list(space.shortages(steps, look, pace, "copying")):
            raise LabError("\n".join(["A disk is running out of space.", *short]))

    def _save_going(self) -> None:
        self._record.state, self._record.reason = "going", ""
        self._site.save(self._record)
