"""Starting and cancelling directory moves, with a note in the journal of each broker left to restart."""

from collections.abc import Iterator, Sequence

from brokerlab.kafka.safety import listed
from brokerlab.rebalance import cleaning
from brokerlab.rebalance.plan import Step
from brokerlab.rebalance.record import Record
from brokerlab.rebalance.snapshot import Place
from brokerlab.rebalance.target import Look, RebalanceTarget

Move = tuple[Step, Place]


class Directories:
    def __init__(self, site: RebalanceTarget, record: Record) -> None:
        self._site = site
        self._record = record
        self._leaders: dict[tuple[str, int], int | None] = {}  # at the last look, by partition and copier

    def start(self, moves: Sequence[Move], look: Look) -> None:
        """Those that would now cost a restart are left for a later look."""
        if due := [(step.key, *place) for step, place in moves if not self._must_wait(step, place, look)]:
            self._site.admin.move_to_dirs(due)

    def cancel(self, moves: Sequence[Move], look: Look) -> None:
        """Kafka drops a copy when it is asked for the directory that the replica is in."""
        if not moves:
            return
        for step, place in moves:
            self._note(step, place.broker, "cancel", look)
        self._site.admin.move_to_dirs(
            [(step.key, place.broker, look.copies(step).current[place.broker][0]) for step, place in moves]
        )

    def watch_leaders(self, steps: Sequence[Step], look: Look) -> None:
        earlier, self._leaders = self._leaders, {}
        for step in (step for step in steps if step.key in look.partitions):
            leader = look.partitions[step.key].leader
            for broker in look.copies(step).current:
                if earlier.get((step.name, broker), leader) != leader:
                    self._note(step, broker, "leader", look)
            # An election of our own comes after the copy, and so after a look that finds none.
            self._leaders |= {(step.name, broker): leader for broker in look.copies(step).future}

    def warnings(self, steps: Sequence[Step], look: Look) -> Iterator[str]:
        """What the user should know before these steps begin."""
        movers = sorted({place.broker for step in steps for place in look.directory_moves(step)})
        if old := [str(n) for n in movers if self._site.cleaner(n).stays_paused_after("cancel")]:
            yield (
                "These brokers are not known to run Kafka 4.2 or later, so a directory move that has to be "
                f"cancelled on one will need its restart: {listed(old)}."
            )
        takers = {place.broker for step in steps for place in step.copies}
        blind = {each.node_id for each in look.log_dirs if each.usable_bytes is None and not each.error}
        if unseen := [str(broker) for broker in sorted(takers & blind)]:
            yield f"These brokers do not report free space, so watch it yourself: {listed(unseen)}."

    def _must_wait(self, step: Step, place: Place, look: Look) -> bool:
        cleaner, copies = self._site.cleaner(place.broker), look.copies(step)
        if place.broker in copies.future:
            elsewhere = copies.future[place.broker][0] != place.log_dir
            return elsewhere and cleaner.stays_paused_after("cancel")
        now = look.partitions.get(step.key)
        reassigning = now is not None and now.replicas != step.new_brokers
        return reassigning and place.broker in copies.current and cleaner.stays_paused_after("leader")

    def _note(self, step: Step, broker: int, cause: cleaning.Cause, look: Look) -> None:
        process = cleaning.process_of(broker, self._site.cluster.nodes, look.view)
        paused = cleaning.Paused(broker=broker, partition=step.name, cause=cause, process=process)
        if self._site.cleaner(broker).stays_paused_after(cause) and paused not in self._record.paused:
            self._record.paused.append(paused)
            self._site.save(self._record)
