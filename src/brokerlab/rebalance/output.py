"""The files and the text that come of observing a cluster, and of applying a plan to it."""

import itertools
from collections.abc import Iterator, Mapping
from pathlib import Path

from brokerlab.errors import LabError
from brokerlab.files import write_atomically
from brokerlab.formatting import percent
from brokerlab.inputs.units import show_size
from brokerlab.rebalance import page, plan_file, plan_text, space
from brokerlab.rebalance.findings import Finding, explain
from brokerlab.rebalance.options import Options
from brokerlab.rebalance.plan import Plan, predict
from brokerlab.rebalance.planner import target
from brokerlab.rebalance.proposals import make_plan
from brokerlab.rebalance.record import Record
from brokerlab.rebalance.snapshot import Snapshot

_FINDINGS_A_CAUSE = 5
_MOUNTS_SHOWN = 24


def save(folder: Path, files: Mapping[str, str]) -> None:
    try:
        for name, text in files.items():
            write_atomically(folder / name, text)
    except OSError as error:
        raise LabError(f"Cannot write in {folder}: {error.strerror}.") from None


def advise(snapshot: Snapshot, options: Options, folder: Path) -> tuple[Plan, str]:
    """Explain and plan, and write it all in `folder`. Returns the plan, and a summary."""
    plan, findings = make_plan(snapshot, options), explain(snapshot, options)
    predicted = predict(snapshot, plan.steps)
    verdict = plan_text.verdict(snapshot, plan.steps, predicted, target(snapshot, options), options.tolerance)
    verdict = " ".join([verdict, *_pauses(snapshot, plan, options)])
    unmatched = [
        f"No topic matches the exclusion {pattern}."
        for pattern in options.exclude
        if not any(map(options.model_copy(update={"exclude": [pattern]}).excludes, snapshot.by_topic))
    ]
    maps = {"Now": snapshot.loads, **({"Predicted": predicted} if plan.steps else {})}
    files = {
        "plan.yml": plan_file.dump(plan, snapshot, verdict),
        "reassignment.json": plan_file.export(plan),
        "report.html": page.render("Hot disks", verdict, snapshot, findings, maps, plan),
    }
    save(folder, files)
    lines = [*snapshot.notes, *unmatched, *_brief(findings), "", verdict, *page.proposed(plan)]
    return plan, "\n".join([*lines, f"Wrote {', '.join(files)} in {folder}"]).strip()


def compare(record: Record, after: Snapshot, options: Options, folder: Path) -> str:
    """Set the prediction beside what came of it, and write that in `folder`. Returns it as text."""
    names = [mount.name for mount in after.mounts]
    before, predicted = (
        [side.get(name, 0.0) for name in names] for side in (record.before, record.predicted)
    )
    verdict = (
        f"The hottest mount took {plan_text.rate(max(before))}, "
        f"and now takes {plan_text.rate(max(after.loads))}. "
        f"The prediction was {plan_text.rate(max(predicted))}."
    )
    rows = sorted(zip(before, predicted, after.loads, names, strict=True), key=lambda row: -max(row[:3]))
    cells = [["mount", "before", "predicted", "actual", "off by"]] + [
        [name, *map(plan_text.rate, (was, due, now)), percent(now / due - 1, signed=True) if due >= 1 else ""]
        for was, due, now, name in rows
    ]
    maps = {"Before": before, "Predicted": predicted, "Actual": after.loads}
    html = page.render("After the rebalance", verdict, after, explain(after, options), maps, record.plan)
    save(
        folder,
        {"report.html": html, "report.txt": f"{record.describe()}\n{plan_text.table(cells)}\n{verdict}\n"},
    )
    table = plan_text.table(cells[: _MOUNTS_SHOWN + 1])
    return f"{table}\n{verdict}\nEvery mount is in {folder / 'report.html'}"


def _pauses(snapshot: Snapshot, plan: Plan, options: Options) -> Iterator[str]:
    moved = [
        snapshot.by_key[step.key]
        for step in plan.steps
        if any(p.broker in step.old_brokers for p in step.copies)
    ]
    if most := max(moved, key=lambda each: space.growth_alone(each, options.throttle), default=None):
        yield (
            f"A directory move pauses retention: copied alone at {plan_text.rate(options.throttle)}, "
            f"{most.name} "
            f"gains the most, {show_size(space.growth_alone(most, options.throttle))} on both its disks. "
            "The plan leaves room for that."
        )


def _brief(findings: list[Finding]) -> Iterator[str]:
    for cause, group in itertools.groupby(findings, lambda each: each.cause):
        own = list(group)
        yield from (f"{cause}: {each.claim} {each.detail}" for each in own[:_FINDINGS_A_CAUSE])
        if len(own) > _FINDINGS_A_CAUSE:
            yield f"{cause}: {len(own) - _FINDINGS_A_CAUSE} more are in the report."
