"""The record of each operation on a cluster. It is kept on the hosts, so any control machine can go on.

It is written to every host that can be reached, which must be a majority. Any later majority then holds
the newest copy, and of two control machines only one can hold a majority of the locks.
"""

import secrets
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel

from brokerlab.errors import LabError
from brokerlab.production.hosts import Hosts

FORMAT = 1


class Heading(BaseModel):
    """What any operation may know of another."""

    format: int = FORMAT
    id: str
    kind: str  # rollout, rebalance
    number: int  # its place among the cluster's operations
    revision: int = 0
    unfinished: bool = True


class Journal:
    def __init__(self, hosts: Hosts) -> None:
        self._hosts = hosts
        self._newest: dict[str, tuple[Heading, str]] = {}
        for host, headings in hosts.majority("journal_headings").items():
            for heading in map(Heading.model_validate, headings):
                if heading.format > FORMAT:
                    raise LabError(f"{host}: the journal was written by a newer brokerlab. Upgrade this one.")
                if heading.id not in self._newest or heading.revision > self._newest[heading.id][0].revision:
                    self._newest[heading.id] = (heading, host)

    def headings(self, kind: str) -> list[Heading]:
        """The operations of one kind, oldest first. Refuses while one of another kind is unfinished."""
        every = sorted((heading for heading, _ in self._newest.values()), key=lambda each: each.number)
        if other := next((each for each in every if each.unfinished and each.kind != kind), None):
            raise LabError(f"The {other.kind} {other.id} is unfinished. Finish it or take it back first.")
        return [heading for heading in every if heading.kind == kind]

    def latest(self, kind: str) -> Heading | None:
        """The operation that is unfinished, or else the last."""
        headings = self.headings(kind)
        unfinished = [heading for heading in headings if heading.unfinished]
        return (unfinished or headings)[-1] if headings else None

    def has(self, operation: str) -> bool:
        return operation in self._newest

    def read(self, operation: str) -> dict[str, Any]:
        return dict(self._hosts.call(self._newest[operation][1], "journal_read", operation=operation))

    def write(self, operation: str, kind: str, body: dict[str, Any], unfinished: bool) -> None:
        """Returns once a majority of the hosts has it on disk. `body` must hold no secret."""
        if operation in self._newest:
            last = self._newest[operation][0]
            heading = last.model_copy(update={"revision": last.revision + 1, "unfinished": unfinished})
        else:
            number = max((each.number for each, _ in self._newest.values()), default=0) + 1
            heading = Heading(id=operation, kind=kind, number=number, unfinished=unfinished)
        holders = self._hosts.majority("journal_write", heading=heading.model_dump(), body=body)
        self._newest[operation] = (heading, next(iter(holders)))


def new_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
