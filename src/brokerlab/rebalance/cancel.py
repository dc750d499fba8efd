"""Calling off the moves in flight. A directory move that would cost a restart finishes first, if it can."""

import math
from collections.abc import Sequence

from brokerlab.inputs.units import show_size, show_time
from brokerlab.kafka.safety import listed
from brokerlab.kafka.view import View
from brokerlab.rebalance import space
from brokerlab.rebalance.directories import Directories, Move
from brokerlab.rebalance.options import Options
from brokerlab.rebalance.plan import Step
from brokerlab.rebalance.record import Pace, Record
from brokerlab.rebalance.snapshot import Place
from brokerlab.rebalance.target import PROGRESS_SECONDS, Look, RebalanceTarget, without
from brokerlab.remote.link import CommandFailed


def is_struggling(broker: int, view: View) -> bool:
    """Whether a copy on its disks may be what keeps replicas out of sync."""
    for each in view.partitions:
        behind = (set(each.replicas) - set(each.isr)) & view.brokers
        if broker in behind or (behind and each.leader == broker):
            return True
    return broker in view.failed_dirs


class CallOff:
    def __init__(
        self,
        site: RebalanceTarget,
        record: Record,
        options: Options,
        directories: Directories,
        may_finish: bool,
    ) -> None:
        self._site = site
        self._options = options
        self._directories = directories
        self._may_finish = may_finish and not options.abort_directory_moves
        self._steps = record.in_flight
        self._pace = record.pace or Pace(throttle=options.throttle, min_free=options.min_free)
        self._nearest: dict[int, tuple[float, float]] = {}  # by broker, the least left to copy, and when
        self._said = -math.inf

    def run(self, wait_seconds: float) -> Look:
        """The last look: nothing moves any more, or `wait_seconds` of trying have not stopped it."""
        cluster = self._site.cluster
        began = trying_since = cluster.now()
        quiet_looks = 0
        while True:
            try:
                look = self._site.look()
                self._directories.watch_leaders(self._steps, look)
                moving = [step for step in self._steps if step.name in look.view.moving]
                # Before the reassignments: a replica that is deleted in mid-copy leaves its pause behind.
                if self._end_directory_moves(moving, look):
                    trying_since = cluster.now()
                shuffled = self._end_reassignments(moving, look)
                # Each look may come from another broker, whose metadata can lag.
                quiet_looks = 0 if moving or shuffled else quiet_looks + 1
                if quiet_looks >= 2 or cluster.now() - trying_since > wait_seconds:
                    return look
            except CommandFailed:
                if cluster.now() - trying_since > wait_seconds:
                    raise
            self._site.pause(began)

    def _end_reassignments(self, moving: Sequence[Step], look: Look) -> bool:
        admin = self._site.admin
        if between := [step for step in moving if step.joining]:
            admin.reassign({step.key: None for step in between})
        # A cancelled reassignment can leave the replicas in another order, and so another leader.
        shuffled = {
            step.key: step.old_brokers
            for step in self._steps
            if step.joining and step not in moving and (now := look.partitions.get(step.key))
            if now.replicas != step.old_brokers and set(now.replicas) == set(step.old_brokers)
        }
        if shuffled:
            admin.reassign(shuffled)
        return bool(shuffled)

    def _end_directory_moves(self, moving: Sequence[Step], look: Look) -> bool:
        """Returns whether any is left to finish."""
        moves = [
            (step, Place(broker, path))
            for step in moving
            for broker, (path, _) in look.copies(step).future.items()
            if broker in look.copies(step).current
        ]
        kept = [move for move in moves if self._is_worth_finishing(*move, look)]
        for broker in sorted({place.broker for _, place in kept}):
            if why := self._why_not(broker, [move for move in kept if move[1].broker == broker], look):
                self._site.say(f"Broker {broker} cannot finish its directory moves. {why}")
                kept = [move for move in kept if move[1].broker != broker]
        self._directories.cancel([move for move in moves if move not in kept], look)
        if kept:
            self._tell(kept, look)
        return bool(kept)

    def _is_worth_finishing(self, step: Step, place: Place, look: Look) -> bool:
        now = look.partitions.get(step.key)
        to_be_deleted = place.broker in step.joining and not (now and now.replicas == step.new_brokers)
        costly = self._site.cleaner(place.broker).stays_paused_after("cancel")
        return self._may_finish and costly and not to_be_deleted

    def _why_not(self, broker: int, moves: Sequence[Move], look: Look) -> str | None:
        alone = [_as_step(*move, look) for move in moves]
        if short := next(space.shortages(alone, look, self._pace, "finishing"), None):
            return short
        if is_struggling(broker, without(look.view, self._steps)):
            return "It has lost a directory or has replicas out of sync, and copying adds to its load."
        left, now = space.to_copy_by_broker(alone, look)[broker], self._site.cluster.now()
        least, since = self._nearest.get(broker, (math.inf, now))
        if left < least:
            self._nearest[broker] = (left, now)
        elif now - since > self._options.stall:
            return f"They have come no nearer for {show_time(self._options.stall)}."
        return None

    def _tell(self, kept: Sequence[Move], look: Look) -> None:
        now = self._site.cluster.now()
        if self._said == -math.inf:
            self._site.say(
                f"Letting these directory moves finish: {listed(dict.fromkeys(s.name for s, _ in kept))}. "
                "Before Kafka 4.2, cancelling one pauses its retention until the broker restarts. To cancel "
                "them all the same, press Ctrl-C and run with -e rebalance_cancel=true "
                "-e rebalance_abort_directory_moves=true"
            )
        if now - self._said >= PROGRESS_SECONDS:
            self._said = now
            left = space.to_copy_by_broker([_as_step(*move, look) for move in kept], look)
            at_least = show_time(max(left.values()) / self._pace.throttle)
            self._site.say(f"  {show_size(left.total())} to copy: about {at_least} at the throttle.")


def _as_step(step: Step, place: Place, look: Look) -> Step:
    """One replica's move, without the rest of its step, which is being called off."""
    source = Place(place.broker, look.copies(step).current[place.broker][0])
    return Step(step.topic, step.partition, (source,), (place,))
