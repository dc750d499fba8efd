"""What the lab must know about a program to use it as a driver."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from brokerlab.kafka.fleet import Launch


class Count(NamedTuple):
    """A program's running totals."""

    records: int
    errors: int
    # Seconds since the program began, if it says. A line may be printed well after what it counts.
    elapsed: float | None = None


@dataclass(frozen=True)
class Inputs:
    """Files for the program's folder, by name. The agent adds the connection's settings."""

    texts: dict[str, str] = field(default_factory=dict)
    java_settings: dict[str, dict[str, str]] = field(default_factory=dict)
    librdkafka_settings: dict[str, dict[str, str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Summary:
    """What producers that ran to their end said of themselves."""

    reported_ms: dict[str, float] = field(default_factory=dict)
    compression_ratio: float | None = None
    notes: list[str] = field(default_factory=list)


class Tool(Protocol):
    def inputs(self) -> Inputs: ...

    def set_up(self) -> list[str] | None:
        """A command to run on each load host first."""

    def producer(self, launch: Launch, topic: str, records: int | None, rate: float | None) -> list[str]: ...

    def consumer(
        self, launch: Launch, topic: str, group: str | None, partitions: Sequence[int]
    ) -> list[str]: ...

    def count(self, line: str) -> Count | None: ...

    def refusal(self, line: str) -> str | None:
        """Why waiting is no use, if a program that would go on trying says so in this line."""

    def summary(self, outputs: Sequence[Sequence[str]]) -> Summary:
        """From the other lines of each producer."""

    def settings(self) -> dict[str, dict[str, str]]: ...
