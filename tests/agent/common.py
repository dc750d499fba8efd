import time

from brokerlab.suite.model import Point
from brokerlab.trials.trial import run_trial

PREFIX = "agent-test"
PASSWORD = "not-on-any-command-line"
SMALL = {"replication_factor": 1, "record_size": 200, "rate": 2000, "warmup": 0.3, "duration": 1.0}


def point(**changes):
    sized = {"duration": None} if "records" in changes else {}
    return Point(**SMALL | sized | changes)


def trial(fleet, hooks=None, **changes):
    return run_trial(fleet, point(**changes), PREFIX, hooks)


def assert_no_topics_left(fleet, but=()):
    """Any broker may answer, and one can be a moment behind the others in hearing of a deletion."""
    deadline = time.monotonic() + 15
    while left := [name for name in fleet.admin.list_topics() if name.startswith(PREFIX) and name not in but]:
        assert time.monotonic() < deadline, left
        time.sleep(0.1)
