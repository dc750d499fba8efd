"""A set of producers and consumers on the agents, taken through its steps with a deadline on each."""

import contextlib
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent import futures
from typing import Any, Self

from pydantic import BaseModel

from brokerlab.errors import LabError
from brokerlab.kafka import clock
from brokerlab.kafka.fleet import Fleet
from brokerlab.trials.readings import NEVER, SECOND, Errors, Pass, Result, error_kinds
from brokerlab.trials.shares import Spec
from brokerlab.trials.watch import Deadline, OpenedTooSoon, Phase, TrialFailed, Watch

_PREPARE_SECONDS = 90
_JOIN_SECONDS = 120
# After a timed pass: the senders' grace, and then Kafka's own wait for one request and its retry.
_DRAIN_SECONDS = 70
# A window is put off by this much at a time, and with this much to spare.
_POSTPONE_US = 300_000


class Member(BaseModel):
    group: int
    generation: int
    partitions: int


class Progress(BaseModel):
    written: int
    read: int
    errors: Errors
    fault: str | None
    members: list[Member | None]


def settled(members: Sequence[Member | None], partitions: int) -> bool:
    """Has every group finished rebalancing?"""
    by_group = defaultdict(list)
    for member in members:
        if member is None:
            return False
        by_group[member.group].append(member)
    return all(
        len({member.generation for member in group}) == 1 and sum(m.partitions for m in group) == partitions
        for group in by_group.values()
    )


class Job:
    """A context manager. On entry the clients are connected and the groups joined; on exit they are gone."""

    def __init__(self, fleet: Fleet, specs: list[Spec], offsets: list[clock.Offset], watch: Watch) -> None:
        self._fleet = fleet
        self._specs = [
            spec | {"clock_offset": offset.us} for spec, offset in zip(specs, offsets, strict=True)
        ]
        self._watch = watch
        self._slots = len(specs[0]["topics"]) * specs[0]["partitions"]
        # Time for the word to reach every agent, and for each to wake its threads.
        threads = max(len(spec["producers"]) * spec["threads"] for spec in specs)
        self._notice_us = 40_000 + 2 * fleet.round_trip_us + 200 * threads
        self.join_seconds = 0.0
        self.written = self.read = self.failed = 0

    def __enter__(self) -> Self:
        try:
            self._prepare()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        # One agent's death must not leave the others making load.
        stopping = []
        for link in self._fleet.links:
            with contextlib.suppress(LabError):
                stopping.append(link.send("abandon"))
        futures.wait(stopping, timeout=10)

    def next_start(self) -> int:
        """The earliest time at which all agents can start together."""
        return clock.now_us() + int(self._notice_us)

    def run(self, spell: Pass, phase: Phase, seconds: float = 0.0) -> None:
        """Returns when the producers are done. `seconds` bounds a pass that has no stop."""
        timed = spell.stop < NEVER
        limit = (spell.stop - spell.start) / SECOND + _DRAIN_SECONDS if timed else seconds

        def phase_now() -> Phase:
            now = clock.now_us()
            if now < spell.window_start < NEVER:
                return "warmup"
            return "drain" if now > spell.stop and phase == "measure" else phase

        replies = self._send("run", **spell.model_dump())
        if spell.start < spell.window_start < spell.window_end < NEVER:
            self._hold_window(spell)
            limit = (spell.stop - clock.now_us()) / SECOND + _DRAIN_SECONDS
        # At a low rate, silence between records is no stall. A timed pass is bounded as it is.
        deadline = Deadline(limit, stall=limit if timed or self._specs[0]["rate"] else None)
        self._await(replies, phase_now, deadline, "Writing")
        self._look(phase_now())
        self._watch.load_seconds += max(0, clock.now_us() - spell.start) / SECOND

    def read_up_to(self, ends: Sequence[int], phase: Phase, until: int, seconds: float = NEVER) -> bool:
        """Wait for every group to reach `ends`. At `until` it gives up; after `seconds` the trial fails."""
        began = time.monotonic()
        deadline = Deadline(seconds)
        wanted = list(ends) * self._specs[0]["groups"]
        while True:
            before = self.read
            self._look(phase)
            done = (self.read >= sum(wanted) or self.read == before) and self._reached(wanted)
            left = (until - clock.now_us()) / SECOND
            if done or left <= 0:
                self._watch.load_seconds += time.monotonic() - began
                return done
            if how := deadline.passed(self.read):
                raise TrialFailed(f"Reading {how}: {self.read:,} of {sum(wanted):,} records were read.")
            time.sleep(min(left, 0.2, max(0.01, (time.monotonic() - began) / 10)))

    def close_window(self) -> None:
        """Stop counting CPU time, in a window that has no set end."""
        self._fleet.all("close_window")

    def finish(self) -> list[Result]:
        # A logging driver counts its lines here.
        replies = self._send("finish")
        self._await(replies, lambda: "drain", Deadline(600, stall=600), "Closing the clients")
        return [Result.model_validate(reply.result()) for reply in replies]

    def _hold_window(self, spell: Pass) -> None:
        """Lengthen the warm-up, in `spell` and on the agents, for as long as the hooks ask."""
        # The disks are known to have room for a trial of twice the length, and no more.
        looked, latest = time.monotonic(), spell.window_start + spell.stop - spell.start
        while self._watch.hooks.not_yet():
            if clock.now_us() + self._notice_us + _POSTPONE_US >= spell.window_start:
                if spell.window_start >= latest or not all(self._fleet.all("postpone", by=_POSTPONE_US)):
                    raise OpenedTooSoon("The window opened before the last trial's topics had gone.")
                spell.window_start += _POSTPONE_US
                spell.window_end += _POSTPONE_US
                spell.stop += _POSTPONE_US
            elif time.monotonic() - looked >= 1:
                self._look("warmup")
                looked = time.monotonic()
            else:
                time.sleep(0.01)

    def _prepare(self) -> None:
        self._fleet.each("create", self._specs)
        began = time.monotonic()
        deadline = Deadline(_PREPARE_SECONDS, stall=_PREPARE_SECONDS)
        self._await(self._send("prepare"), lambda: "prepare", deadline, "Connecting")
        deadline = Deadline(_JOIN_SECONDS, stall=_JOIN_SECONDS)
        while not settled([m for agent in self._look("join") for m in agent.members], self._slots):
            if how := deadline.passed(0):
                raise TrialFailed(f"Joining the consumer groups {how}. See the agents' and brokers' logs.")
            time.sleep(0.02)
        self.join_seconds = time.monotonic() - began

    def _send(self, command: str, **args: Any) -> list[futures.Future[Any]]:
        return [link.send(command, **args) for link in self._fleet.links]

    def _await(
        self, replies: list[futures.Future[Any]], phase: Callable[[], Phase], deadline: Deadline, what: str
    ) -> None:
        while True:
            done, waiting = futures.wait(replies, timeout=1, return_when=futures.FIRST_EXCEPTION)
            for reply in done:
                reply.result()
            if not waiting:
                return
            self._look(phase())
            if how := deadline.passed(self.written):
                raise TrialFailed(
                    f"{what} {how}, with {self.written:,} records acknowledged. "
                    "Check that the brokers are up and can be reached from the load hosts."
                )

    def _look(self, phase: Phase) -> list[Progress]:
        agents = [Progress.model_validate(each) for each in self._fleet.all("progress")]
        self.written = sum(agent.written for agent in agents)
        self.read = sum(agent.read for agent in agents)
        self.failed = sum(error_kinds([agent.errors for agent in agents]).values())
        for link, agent in zip(self._fleet.links, agents, strict=True):
            if agent.fault:
                raise TrialFailed(f"{link.host}: {agent.fault}")
            if agent.errors.first and not self.written:
                raise TrialFailed(f"Every record failed. The first, on {link.host}: {agent.errors.first}")
        self._watch.see(phase, self.written, self.read)
        return agents

    def _reached(self, wanted: Sequence[int]) -> bool:
        by_slot = zip(wanted, *self._fleet.all("positions"), strict=True)
        return all(max(positions) >= end for end, *positions in by_slot)
