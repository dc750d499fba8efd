"""Bringing the load hosts' clocks together for one trial, as end-to-end latency needs."""

from brokerlab.kafka import clock
from brokerlab.kafka.fleet import Fleet
from brokerlab.suite.model import Point
from brokerlab.trials import shares
from brokerlab.trials.topics import Topics

# If the control machine cannot bring the clocks closer than this, a broker is tried as the go-between.
GOOD_ENOUGH_US = 1000


class Clocks:
    """`offsets` take each agent's clock to the lab's."""

    def __init__(self, fleet: Fleet, point: Point, topics: Topics) -> None:
        self._fleet = fleet
        self._matters = not fleet.one_clock and bool(shares.groups(point))
        self._topic: str | None = None
        self.offsets = fleet.offsets()
        if self._matters and (direct := clock.error_between(self.offsets, self.offsets)) > GOOD_ENOUGH_US:
            topic = topics.add("clock", {"message.timestamp.type": "LogAppendTime"})
            relayed = clock.through(self.offsets[0], self._to_broker(topic))
            if clock.error_between(relayed, relayed) < direct:
                self._topic, self.offsets = topic, relayed

    def error_us(self) -> float:
        """How far apart the clocks can have been since `offsets` were taken. It measures them again."""
        if not self._matters:
            return 0.0
        later = self._to_broker(self._topic) if self._topic else self._fleet.offsets()
        return clock.error_between(self.offsets, later)

    def _to_broker(self, topic: str) -> list[clock.Offset]:
        return [clock.narrowest(bounds) for bounds in self._fleet.all("broker_clock", topic=topic)]
