"""What stands against a node's plan: data that it can lose, clients that it would refuse, and rivals."""

import threading
from collections.abc import Iterable, Sequence
from typing import Any

from brokerlab.errors import LabError
from brokerlab.kafka.admin import GroupSessions
from brokerlab.kafka_keys import risk, synonyms, table
from brokerlab.kafka_keys.risk import Risk
from brokerlab.production.cluster import Cluster
from brokerlab.rollout import in_use, risky
from brokerlab.rollout.cost import Costs
from brokerlab.rollout.model import Change, NodePlan, Options
from brokerlab.rollout.plan import Facts, waiting_edits

_CLEAN_STOP = "controlled.shutdown.enable"
_MOST_OFFSETS_BYTES = 2 << 30
_OFFSETS_SECONDS = 60.0


class Review:
    """One for all the nodes, which may be planned at once. What is true of the cluster is asked once."""

    def __init__(self, cluster: Cluster, options: Options) -> None:
        self._cluster = cluster
        self._options = options
        self._costs = Costs(lambda: cluster.kafka)
        self._groups: dict[bool, Sequence[GroupSessions] | LabError] = {}
        self._lock = threading.Lock()

    def add_to(self, plan: NodePlan, facts: Facts) -> None:
        """Only as notes and refusals. It raises nothing, since a changed node is checked by its plan too."""
        for change in _once_each(plan.changes):
            if risky.of(change) is Risk.LOSES_DATA:
                self._add_loss(plan, change)
            elif risky.of(change) is Risk.REFUSES_CLIENTS:
                self._add_limit(plan, change, facts)
            if risky.of(change, back=True) is Risk.LOSES_DATA:
                plan.notes.append(_about_going_back(change))
        if plan.restarts:
            for edit in waiting_edits(plan, facts):
                if risky.of(edit) is Risk.LOSES_DATA:
                    self._add_loss(plan, edit, "The restart would bring in an earlier edit to the file. ")
            if not {_CLEAN_STOP, f"broker.{_CLEAN_STOP}"} & set(self._options.accept_risky):
                plan.refusals += _unclean_stop(plan, facts)
        plan.refusals += _resets_retention(plan, facts)
        if plan.own_changes and facts.process.config_agents:
            self._add_agents(plan, facts.process.config_agents)

    def refusals(self, changes: Iterable[Change]) -> list[str]:
        """For changes that were planned earlier, and are yet to be made."""
        plan = NodePlan(node="")
        for change in _once_each(changes):
            if risky.of(change) is Risk.LOSES_DATA and not self._accepts(change):
                self._add_loss(plan, change)
        return plan.refusals

    def on_host(self, facts: Facts, command: str, /, **args: Any) -> Any:
        return self._cluster.hosts.call(facts.node.host, command, **args)

    def groups(self, with_timeouts: bool) -> Sequence[GroupSessions]:
        with self._lock:
            if with_timeouts not in self._groups:
                try:
                    kafka, most = self._cluster.kafka, _MOST_OFFSETS_BYTES if with_timeouts else 0
                    found = kafka.admin.group_sessions(most, max(kafka.timeout, _OFFSETS_SECONDS))
                    self._groups[with_timeouts] = found
                except LabError as error:
                    self._groups[with_timeouts] = error
        if isinstance(answer := self._groups[with_timeouts], LabError):
            raise answer
        return answer

    def inheriting(self, key: str, topics: Sequence[str]) -> Sequence[str]:
        return list(self._costs.inheriting(key, topics))

    def _accepts(self, change: Change) -> bool:
        return risky.is_accepted(change, self._options.accept_risky)

    def _add_loss(self, plan: NodePlan, change: Change, lead: str = "") -> None:
        with self._lock:
            cost = self._costs.sentence(change.key, change.after)
        said = f"{lead}{_moved(change)} can lose data: {risky.reason(change)}. {cost}"
        self._add(plan, change, said, "Leave it as it is")

    def _add_limit(self, plan: NodePlan, change: Change, facts: Facts) -> None:
        if not risk.is_known(change.section, risky.key_of(change), change.after):
            plan.notes.append(f"{change.key}={change.after} has no class: {risky.reason(change)}.")
            return
        if not in_use.is_checked(change):
            said = f"{_moved(change)} can refuse clients: {risky.reason(change)}."
            plan.notes.append(f"{said} The plan does not check that against what is in use.")
            return
        finding = in_use.check(change, plan.changes, facts, self)
        if finding.fits is False:
            said = f"{_moved(change)} does not fit what is in use. {finding.sentence}"
            self._add(plan, change, said, "Choose a value that fits")
        else:
            verdict = "fits what is in use now" if finding.fits else "can refuse clients"
            plan.notes.append(f"{_moved(change)} {verdict}. {finding.sentence}")

    def _add(self, plan: NodePlan, change: Change, said: str, remedy: str) -> None:
        if self._accepts(change):
            plan.notes.append(f"{said} Accepted by rollout_accept_risky.")
            return
        plan.notes.append(said)
        # The plan has refused too few open files already.
        if change is not plan.open_files:
            plan.refusals.append(f"{said} {remedy}, or {risky.how_to_accept(risky.key_of(change))}.")

    def _add_agents(self, plan: NodePlan, agents: Sequence[str]) -> None:
        said = (
            f"Configuration management is active ({', '.join(agents)}). It may undo the changes, or restart "
            "nodes outside the rollout's checks."
        )
        if self._options.accept_config_management:
            plan.notes.append(said)
        else:
            plan.refusals.append(
                f"{said} Stop it until it has the new values, or set rollout_accept_config_management=true."
            )


def _once_each(changes: Iterable[Change]) -> list[Change]:
    """Those that move a value in force. A cluster-wide one is in a plan again, for the file."""
    moving = (change for change in changes if change.how != "file")
    return list({(each.key, each.before, each.after): each for each in moving}.values())


def _moved(change: Change) -> str:
    name = change.key if change.section == "disk" else risky.key_of(change)
    return f"Changing {name} from {change.before or 'its default'} to {change.after}"


def _about_going_back(change: Change) -> str:
    return (
        f"Taking {change.key} back to {change.before or 'its default'} later can lose data: "
        f"{risky.reason(change, back=True)}. The playbook `rollback` will need it in rollout_accept_risky."
    )


def _unclean_stop(plan: NodePlan, facts: Facts) -> list[str]:
    now = facts.settings.get(_CLEAN_STOP)
    values = [now.value if now else None, facts.process.settings.get(_CLEAN_STOP)]
    values += [change.after for change in plan.changes if change.key == _CLEAN_STOP]
    if not facts.node.is_broker or "false" not in (str(value).lower() for value in values):
        return []
    return [
        f"With {_CLEAN_STOP}=false a broker stops without handing over its partitions, so each restart takes "
        f"them offline for a while. Leave out the settings that need a restart, or "
        f"{risky.how_to_accept(_CLEAN_STOP)}."
    ]


def _resets_retention(plan: NodePlan, facts: Facts) -> list[str]:
    """KAFKA-17584: at a live change, older brokers forget a retention that is given in minutes or hours."""
    key, default = "log.retention.ms", "604800000"
    value, source = synonyms.in_force(key, {name: each.value for name, each in facts.settings.items()})
    exposed = table.release(facts.kafka_version) < table.OLDEST and source != key
    if not (exposed and any(change.is_dynamic for change in plan.changes)):
        return []
    if risk.of_change("broker", key, value, default) is not Risk.LOSES_DATA:
        return []
    return [
        f"Before Kafka 3.9, a live change can make a broker forget {source} and keep only 7 days "
        f"(KAFKA-17584). First set {key}={value} as the cluster's dynamic default, with kafka-configs."
    ]
