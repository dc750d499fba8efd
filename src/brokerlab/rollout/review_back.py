"""Which of a rollout's earlier values may not be put back, because that can lose data."""

from collections.abc import Collection, Mapping

from brokerlab.errors import LabError
from brokerlab.formatting import sentence
from brokerlab.kafka_keys import synonyms
from brokerlab.kafka_keys.risk import Risk
from brokerlab.production.discovery import Process
from brokerlab.rollout import cost, risky
from brokerlab.rollout.model import Change, NodePlan, Record


def with_earlier_values(plan: NodePlan, process: Process | None) -> list[Change]:
    """Its changes. Older journals have no `before` where a synonym or a default was in force."""
    if process is None:
        return plan.changes
    earlier: dict[str, str | None] = {**process.settings}
    earlier |= {change.key: change.before for change in plan.changes}
    return [
        change.model_copy(update={"before": synonyms.in_force(change.key, earlier)[0]})
        if change.before is None and change.section in ("broker", "zookeeper")
        else change
        for change in plan.changes
    ]


def losing(record: Record, processes: Mapping[str, Process]) -> list[Change]:
    """The changes that are still to be taken back, and can lose data that way."""
    changes = [
        change
        for name, progress in record.not_undone.items()
        for change in with_earlier_values(progress.plan, processes.get(name))
        if change.how in ("live", "restart")
    ]
    changes += record.begun_cluster_wide
    distinct = {(change.key, change.before, change.after): change for change in changes}
    return [change for change in distinct.values() if risky.of(change, back=True) is Risk.LOSES_DATA]


def accepted_costs(changes: list[Change], accepted: Collection[str], costs: cost.Costs) -> list[str]:
    return [
        f"{_can_lose(change)} {costs.sentence(change.key, change.before)} Accepted by rollout_accept_risky."
        for change in changes
        if risky.is_accepted(change, accepted)
    ]


def withheld(
    changes: list[Change], accepted: Collection[str], costs: cost.Costs, gate_failed: bool
) -> dict[str, str]:
    """Of the `losing` changes, by key, why it stays.

    After a failed gate the earlier values are the proven ones. They stay away only to spare unread records.
    """
    found: dict[str, str] = {}
    for change in changes:
        if risky.is_accepted(change, accepted):
            continue
        why = _unread_at_stake(change, costs) if gate_failed else costs.sentence(change.key, change.before)
        if why:
            advice = f"To put it back all the same, {risky.how_to_accept(risky.key_of(change))}."
            found[change.key] = f"{found.get(change.key, '')} {_can_lose(change)} {why} {advice}".strip()
    return found


def _unread_at_stake(change: Change, costs: cost.Costs) -> str:
    if not cost.removes_records(change.key):
        return ""
    try:
        price = costs.of(change.key, change.before)
    except LabError as error:
        return sentence(f"Whether it would delete unread records could not be found out: {error}")
    return cost.describe(price) if price.removed_unread else ""


def _can_lose(change: Change) -> str:
    return (
        f"Taking {change.key} back from {change.after} to {change.before or 'its default'} can lose data: "
        f"{risky.reason(change, back=True)}."
    )
