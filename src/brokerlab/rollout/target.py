"""What a rollout needs of the world. `LiveTarget` is the real one, and the tests simulate another."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import Protocol

from brokerlab.kafka.admin import Setting
from brokerlab.kafka.view import Node, View
from brokerlab.production.restarts import Controls
from brokerlab.rollout.model import KernelPlan, NodePlan, Reading, Record

# Gives each broker's reading over the last so many seconds.
Meter = Callable[[float], dict[str, Reading]]


class RolloutTarget(Protocol):
    """Whatever changes something can be done twice, since a killed rollout does its last step again."""

    @property
    def cluster(self) -> Controls: ...

    def plan(self, node: Node, view: View) -> NodePlan:
        """What the profile would change on a running node, as it is now."""

    def save(self, record: Record) -> None: ...

    def stash(self, node: Node, plan: NodePlan) -> None:
        """Keep both contents of each file on its host."""

    def edited(self, node: Node, plan: NodePlan) -> list[str]:
        """The files that have neither of their two contents."""

    def put_files(self, node: Node, plan: NodePlan, back: bool) -> None: ...

    def put_kernel(self, node: Node, plan: KernelPlan, back: bool) -> None: ...

    def limit_open_files(self, node: Node, limit: int) -> None:
        """Of its running process, if it has one."""

    def settings(self, node: Node) -> Mapping[str, Setting]: ...

    def alter(self, node: Node | None, values: Mapping[str, str | None]) -> None:
        """Set or remove dynamic values in one request, for one broker or for the whole cluster."""

    def meter(self) -> AbstractContextManager[Meter]: ...
