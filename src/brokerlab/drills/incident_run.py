"""Taking a cluster through one incident: its faults, the restore, and the wait until it is whole."""

import contextlib
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

from brokerlab.drills import figures, staging
from brokerlab.drills.checked import CheckedLoad
from brokerlab.drills.fault_injectors import FaultInjectors
from brokerlab.drills.model import LEADERS, Incident, Mark, Step
from brokerlab.drills.observer import INTERVAL, Observer
from brokerlab.drills.staging import Node
from brokerlab.errors import LabError
from brokerlab.kafka.clock import now_us
from brokerlab.kafka.fleet import CommandFailed, Fleet
from brokerlab.lab.cluster import Cluster

_FULL, _BALANCED = attrgetter("is_full"), attrgetter("is_balanced")
_ELECTION_MS = 10_000


@dataclass
class Scene:
    """What the incidents of one case share."""

    cluster: Cluster
    nodes: Sequence[Node]
    fleet: Fleet
    crew: FaultInjectors
    load: CheckedLoad
    observer: Observer
    origin: int  # the start of the load, on the lab's clock
    patience: float
    say: Callable[[str], None]
    hits: Counter[str] = field(default_factory=Counter)

    def wait(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            if not self.load.is_writing():
                raise LabError("The load stopped before it would fill a disk. Lower the rate, or lab_scale.")
            time.sleep(min(left, 0.5))

    def until(self, problem: Callable[[], str | None]) -> None:
        deadline = time.monotonic() + self.patience
        while found := problem():
            if time.monotonic() > deadline:
                raise LabError(f"Waited {self.patience:g} s (drill_recovery_timeout), but {found}.")
            self.wait(INTERVAL)


class IncidentRun:
    def __init__(self, scene: Scene, steps: Sequence[Step], incident: Incident) -> None:
        self._scene, self._crew, self._observer = scene, scene.crew, scene.observer
        self._steps, self._incident = steps, incident
        self._cast: dict[str, list[Node]] = {}
        self._hit: dict[str, Node] = {}
        self._failed_disks: set[str] = set()
        self._old_leaders: dict[str, int] = {}
        self._restoring = threading.Event()

    def run(self) -> None:
        # Before the first fault, after which there may be no controller to ask.
        for target in dict.fromkeys(target for step in self._steps for target in step.targets):
            self._cast[target] = self._choose(target)
        try:
            for step in self._steps:
                if step.action == "wait":
                    self._scene.wait(step.seconds)
                elif step.action == "replace_disk":
                    self._order(step, {host: {} for host in sorted(self._failed_disks)})
                elif step.action == "restore":
                    self._restore(step)
                else:
                    self._strike(step)
        finally:
            self._restoring.set()
        self._scene.hits.update(list(self._hit))

    def _choose(self, target: str) -> list[Node]:
        scene = self._scene
        found = staging.candidates(target, self._steps, scene.cluster, scene.nodes)
        if target in LEADERS:
            scene.until(lambda: None if self._leading(found, LEADERS[target]) else f"there is no {target}")
            return self._leading(found, LEADERS[target])[:1] or self._choose(target)
        if target not in staging.BROKERS:
            return found
        taken = [node for other in staging.BROKERS for node in self._cast.get(other, [])]
        led = Counter(each.leader for each in self._observer.look() or [])
        in_charge = self._leading(found, "kafka")

        def rank(node: Node) -> tuple[bool, bool, int, bool]:
            """Brokers take turns. The controller's comes last, as losing it is a drill of its own."""
            return node in taken, not led[node.host.node_id or 0], scene.hits[node.name], node in in_charge

        return [min(found, key=rank)]

    def _leading(self, nodes: Sequence[Node], service: str) -> list[Node]:
        if service == "zookeeper":
            modes = self._crew.zookeeper_modes(node.name for node in nodes)
            return [node for node in nodes if modes[node.name] == "leader"]
        controller = self._observer.controller()
        return [node for node in nodes if node.host.node_id == controller]

    def _strike(self, step: Step) -> None:
        orders: dict[str, dict[str, Any]] = {}
        for target in step.targets:
            for node in staging.victims(step, target, self._cast[target]):
                orders[node.name] = self._aim(step, target, node, orders.get(node.name, {}))
                self._hit[node.name] = node
        self._observer.suspects = set(self._hit)
        self._observer.look()  # by now no question is on its way to a host that is about to freeze
        for target in LEADERS.keys() & set(step.targets):
            threading.Thread(target=self._time_successor, args=[target, now_us()], daemon=True).start()
        self._order(step, orders)

    def _aim(self, step: Step, target: str, node: Node, order: dict[str, Any]) -> dict[str, Any]:
        """The fault's arguments for one host. It also notes which partitions stand to lose their leader."""
        led = {
            each.name: each.leader for each in self._observer.look() or [] if each.leader == node.host.node_id
        }
        if step.action in ("kill", "stop", "freeze"):
            services = sorted({*order.get("services", []), *node.services(target)}, reverse=True)
            order, led = {"services": services}, led if "kafka" in services else {}
        elif step.action in ("fail_disk", "fill_disk"):
            stored = self._crew.call(node.name, "stored", topic=self._scene.load.topic)
            # Not the first of several, which holds the metadata log.
            disks = range(min(1, len(stored) - 1), len(stored))
            disk = max(disks, key=lambda each: len(led.keys() & stored[each].keys()))
            order, led = (
                {"disk": disk},
                {name: leader for name, leader in led.items() if name in stored[disk]},
            )
            self._failed_disks |= {node.name} if step.action == "fail_disk" else set()
        elif step.action == "cut_off":
            order = {"host": node.name}
        self._old_leaders = led | self._old_leaders
        return order

    def _order(self, step: Step, orders: dict[str, dict[str, Any]]) -> None:
        self._mark(step, list(orders))
        self._crew.collect(
            {host: self._crew.send(host, step.action, **args) for host, args in orders.items()}
        )

    def _mark(self, step: Step, hosts: list[str]) -> int:
        at = now_us()
        self._incident.marks.append(Mark(at=(at - self._scene.origin) / 1e6, action=step.action, hosts=hosts))
        self._scene.say(f"  {self._incident.marks[-1].at:6.1f} s  {step.action} {', '.join(hosts)}")
        return at

    def _time_successor(self, target: str, struck: int) -> None:
        found = staging.candidates(target, self._steps, self._scene.cluster, self._scene.nodes)
        with contextlib.suppress(LabError):
            while not self._restoring.wait(INTERVAL):
                others = [node for node in found if node.name not in self._hit]
                if self._leading(others, LEADERS[target]) and not self._restoring.is_set():
                    self._incident.new_controller = (now_us() - struck) / 1e6
                    return

    def _restore(self, step: Step) -> None:
        incident, history = self._incident, self._observer.history
        self._restoring.set()
        began = self._mark(step, list(self._hit))
        incident.headless = bool(LEADERS.keys() & self._cast.keys()) and incident.new_controller is None
        returning = [name for name, node in self._hit.items() if node.is_broker]
        if len(returning) == self._scene.cluster.brokers:
            self._observer.suspects, returning = (), []  # none is left to ask, or to copy from
        serving, sizes = self._bring_back(returning)
        incident.serving = (serving - began) / 1e6
        self._scene.until(lambda: self._imbalance(step.elect_leaders))
        self._scene.until(lambda: " ".join(self._crew.cluster.ailments()).rstrip("."))
        self._observer.suspects = ()
        ended, struck = now_us(), self._scene.origin + round(incident.marks[0].at * 1e6)
        incident.new_leader, incident.leaderless = figures.failover(history, self._old_leaders, struck, ended)
        if (in_sync := figures.regained(history, _FULL, began, ended)) is not None:
            incident.full_isr = (in_sync - began) / 1e6
            incident.copied_bytes, incident.copied_mb_per_s = figures.copying(sizes, in_sync)
        if (balanced := figures.regained(history, _BALANCED, began, ended)) is not None:
            incident.balanced_leaders = (balanced - began) / 1e6

    def _bring_back(self, returning: Sequence[str]) -> tuple[int, list[tuple[int, int]]]:
        """When the hosts were serving, and the size of the returning brokers' logs until the ISR was full."""
        crew, topic = self._crew, self._scene.load.topic

        def size() -> tuple[int, int]:
            stored = crew.call_all(returning, "stored", topic=topic)
            return now_us(), sum(sum(disk.values()) for disks in stored.values() for disk in disks)

        # A broker that has lost one disk still writes to its others, which must not count as copying.
        crew.call_all(self._hit, "repair_disks")
        sizes = [size()]
        replies = {host: crew.send(host, "restore") for host in self._hit}
        served: list[int] = []

        def problem() -> str | None:
            if not served and len(crew.collect({h: r for h, r in replies.items() if r.done()})) == len(
                replies
            ):
                served.append(now_us())
            whole = bool(served) and figures.holds(self._observer.look(), _FULL)
            sizes.append(size())
            return None if whole else "the ISR is not full" if served else "a node is not serving yet"

        self._scene.until(problem)
        return served[0], sizes

    def _imbalance(self, elect: bool) -> str | None:
        """Kafka hands leaders back by itself only every five minutes. An operator would ask for it."""
        others_too = not elect or figures.holds(self._observer.everything(), _BALANCED)
        if figures.holds(self._observer.look(), _BALANCED) and others_too:
            return None
        if elect:
            with contextlib.suppress(CommandFailed):
                self._scene.fleet.links[0].call("check_handover", timeout_ms=_ELECTION_MS)
        return "some partitions are not with their preferred leader"
