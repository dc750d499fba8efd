"""Asking a lab for its status, again and again."""

import time
from collections.abc import Generator, Mapping, Sequence

from brokerlab.errors import InputError, LabError
from brokerlab.kafka.fleet import AgentLost, CommandFailed, Fleet, Launch
from brokerlab.status import snapshot
from brokerlab.status.snapshot import Snapshot
from brokerlab.status.summary import COMMIT_INTERVAL, Status, summarise

# The agent only makes admin calls here, perhaps beside one that is making load.
_SMALL_JVM = ("-Xmx512m", "-Xms32m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
_MOST_COMMITS = 12  # that a group's rates look back over


def statuses(
    launches: Sequence[Launch],
    expected: Mapping[int, str],
    interval: float,
    timeout: float,
    commit_interval: float = COMMIT_INTERVAL,
) -> Generator[Status | LabError, None, None]:
    """A status every `interval` seconds, with rates over that time; or why the cluster gave none."""
    fleet = _first_that_starts(launches)
    try:
        before = None
        history: list[Snapshot] = []
        while True:
            asked = time.monotonic()
            try:
                now = snapshot.take(fleet, timeout)
            except CommandFailed as error:
                before, history = None, []
                yield LabError(f"No answer from the cluster at {fleet.launches[0].bootstrap}. {error}")
            else:
                history = remember(history, now, commit_interval)
                if before:
                    yield summarise(before, now, expected, history[0], commit_interval)
                before = now
            time.sleep(max(0.0, asked + interval - time.monotonic()))
    finally:
        fleet.close()


def remember(history: Sequence[Snapshot], now: Snapshot, commit_interval: float) -> list[Snapshot]:
    """The snapshots to take groups' rates from, oldest first. They can be large, so few are kept."""
    kept = list(history)
    while len(kept) > 1 and now.groups_at - kept[1].groups_at >= _MOST_COMMITS * commit_interval:
        del kept[0]
    due = not kept or now.groups_at - kept[-1].groups_at >= 2 * commit_interval
    return [*kept, now] if due else kept


def _first_that_starts(launches: Sequence[Launch]) -> Fleet:
    failure: LabError = InputError(
        "The inventory's `load` group is empty. `status` asks from one of its hosts."
    )
    for launch in launches:
        fleet = Fleet([launch])
        try:
            fleet.restart(_SMALL_JVM)
        except AgentLost as error:
            failure = error
        else:
            return fleet
    raise failure
