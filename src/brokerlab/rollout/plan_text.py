"""The plan and the closing report, as text."""

from collections.abc import Iterable, Mapping, Sequence

from brokerlab.formatting import table
from brokerlab.kafka.safety import listed
from brokerlab.production.discovery import Process
from brokerlab.rollout import gate, review_back, risky
from brokerlab.rollout.cluster_plan import Survey
from brokerlab.rollout.model import Change, NodePlan, Options, Record

_HOW = {"live": "live", "restart": "restart", "file": "file only", "cluster-wide": "live, cluster-wide"}
_COLUMNS = 7  # of figures, to a table that fits a terminal
_STATES = {
    "going": "is unfinished",
    "paused": "is paused for approval",
    "done": "is done",
    "going_back": "is partly rolled back",
    "undone": "was rolled back",
}


def plan(survey: Survey, profile: str, options: Options, drifted_from: str | None) -> str:
    if survey.is_empty:
        return "\n".join([f"The profile {profile} is in force on every node that is up.", *survey.notes()])
    heading = (
        f"Drift from the profile {profile}, since rollout {drifted_from}:"
        if drifted_from
        else f"Plan for the profile {profile}:"
    )
    rows = [
        (name, _name(c), _value(c.before), c.source, c.after, _HOW[c.how], risky.label(c))
        for name, each in survey.plans.items()
        for c in each.changes
    ]
    waves = ", ".join(
        f"{wave.name} ({wave.size})" if wave.size else wave.name for wave in survey.waves(options)
    )
    return "\n".join(
        [
            heading,
            *_table(("node", "setting", "in force", "from", "new", "applies", "class"), rows),
            f"Nodes to change: {len(survey.pending)}. To restart: {len(survey.restarting)}. Waves: {waves}.",
            *survey.notes(),
        ]
    )


def plan_back(record: Record, processes: Mapping[str, Process] | None = None) -> str:
    plans = [progress.plan for progress in record.not_undone.values()]
    rows = [
        (each.node, _name(c), c.after, _value(c.before), _HOW[c.how], risky.label(c, back=True))
        for each in plans
        for c in review_back.with_earlier_values(each, (processes or {}).get(each.node))
        if c.how != "cluster-wide" or record.cluster_wide_begun
    ]
    table = _table(("node", "setting", "rolled out", "back to", "applies", "class"), rows)
    return "\n".join([f"Plan for taking back rollout {record.id} of the profile {record.profile}:", *table])


def diffs(plans: Iterable[NodePlan], back: bool = False) -> list[dict[str, str]]:
    """For Ansible's --diff. Only the named settings, since the lines around them may hold secrets."""
    found = []
    for each in plans:
        old = "".join(f"{_name(change)} = {_value(change.before)}\n" for change in each.changes)
        new = "".join(f"{_name(change)} = {change.after}\n" for change in each.changes)
        before, after = (new, old) if back else (old, new)
        found.append(
            {"before_header": each.node, "after_header": each.node, "before": before, "after": after}
        )
    return [diff for diff in found if diff["before"]]


def state(record: Record) -> str:
    how = (
        _STATES[record.state] if record.begun or record.state == "done" else "stopped before its first change"
    )
    return f"Rollout {record.id} of the profile {record.profile} {how}."


def nothing_to_take_back(latest: Record | None, in_force: Record | None) -> str:
    sentences = ["Nothing to take back.", *([state(latest)] if latest else [])]
    if in_force:
        sentences.append(
            f"To take back the rollout of {in_force.profile} before it, add -e rollout_id={in_force.id}."
        )
    return " ".join(sentences)


def report(record: Record) -> str:
    lines = [state(record), *filter(None, [record.failure])]
    changes = [(each, listed(names)) for each, names in node_changes(record)]
    changes += [(each, "all") for each in record.begun_cluster_wide]
    rows = [(_name(c), _value(c.before), c.after, _HOW[c.how], nodes) for c, nodes in changes]
    if rows:
        lines += ["", *_table(("setting", "before", "profile", "applies", "nodes"), rows)]
    waves = [
        (wave.name, listed(wave.nodes) or "all", wave.verdict.outcome if wave.verdict else "not reached")
        for wave in record.waves
        if wave.nodes or wave.verdict
    ]
    if waves:
        lines += ["", *_table(("wave", "nodes", "gate"), waves)]
    if record.after:
        lines += ["", "Before any change > in the last soak:", *_figures(record)]
    restarts = sum(len(progress.restarts) for progress in record.progress.values())
    untouched = [name for name in record.pending if name not in record.progress]
    lines += ["", f"Restarts: {restarts}." + (f" Not touched: {listed(untouched)}." if untouched else "")]
    passed = [wave.verdict for wave in record.waves if wave.verdict and wave.verdict.outcome != "failed"]
    return "\n".join([*lines, *(reason for verdict in passed for reason in verdict.reasons), *record.notes])


def node_changes(record: Record) -> list[tuple[Change, list[str]]]:
    """Each distinct change, and its nodes."""
    found: dict[tuple[str | None, ...], tuple[Change, list[str]]] = {}
    for name, progress in record.progress.items():
        for each in progress.plan.own_changes:
            same = (each.section, each.key, each.before, each.after, each.how)
            found.setdefault(same, (each, []))[1].append(name)
    return list(found.values())


def _figures(record: Record) -> list[str]:
    def pair(values: Iterable[float | None]) -> str:
        return " > ".join(map(_number, values))

    windows = (record.before, record.after)
    brokers = [name for name in record.before if name in record.after]
    columns = {"produces/s": [pair(each[n].requests / each[n].seconds for each in windows) for n in brokers]}
    for name, signal in gate.SIGNALS.items():
        levels = [[gate.level(each, broker, name) for each in windows] for broker in brokers]
        if any(level != [None, None] for level in levels):
            columns[f"{name.replace('_', ' ')} {signal.unit}"] = list(map(pair, levels))
    columns["ISR shrinks"] = [pair(round(each[n].isr_shrinks) for each in windows) for n in brokers]
    lines = []
    for first in range(0, len(columns), _COLUMNS):
        heads = list(columns)[first : first + _COLUMNS]
        lines += _table(
            ("broker", *heads), list(zip(brokers, *(columns[head] for head in heads), strict=True))
        )
    return lines


def _number(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:.0f}" if value >= 100 else f"{round(value, 2):.3g}"


def _name(change: Change) -> str:
    return f"{change.section}: {change.key}"


def _value(value: str | None) -> str:
    return "(unset)" if value is None else value


def _table(heads: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    return [f"  {line}" for line in table(heads, rows).splitlines()]
