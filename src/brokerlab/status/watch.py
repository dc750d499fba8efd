"""Asking a lab for its status, again and again."""

import time
from collections.abc import Generator, Mapping, Sequence

from brokerlab.agents.fleet import AgentLost, CommandFailed, Fleet, Launch
from brokerlab.errors import InputError, LabError
from brokerlab.status import snapshot
from brokerlab.status.summary import Status, summarise

# The agent only makes admin calls here, perhaps beside one that is making load.
_SMALL_JVM = ("-Xmx512m", "-Xms32m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")


def statuses(
    launches: Sequence[Launch], expected: Mapping[int, str], interval: float, timeout: float
) -> Generator[Status | LabError, None, None]:
    """A status every `interval` seconds, with rates over that time; or why the cluster gave none."""
    fleet = _first_that_starts(launches)
    try:
        before = None
        while True:
            asked = time.monotonic()
            try:
                now = snapshot.take(fleet, timeout)
            except CommandFailed as error:
                before = None
                yield LabError(f"No answer from the cluster at {fleet.launches[0].bootstrap}. {error}")
            else:
                if before:
                    yield summarise(before, now, expected)
                before = now
            time.sleep(max(0.0, asked + interval - time.monotonic()))
    finally:
        fleet.close()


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
