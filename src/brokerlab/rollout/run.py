"""The playbooks `rollout` and `rollback`: open the cluster, see where the journal stands, and go on."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import partial

from brokerlab.errors import InputError, LabError
from brokerlab.files import write_atomically
from brokerlab.kafka import safety
from brokerlab.production import job as common
from brokerlab.production.cluster import Cluster, opened
from brokerlab.production.restarts import Restarts
from brokerlab.rollout import live_target, page, plan_text, profile_settings, review_back, risky, watch
from brokerlab.rollout.cluster_plan import Survey
from brokerlab.rollout.cost import Costs
from brokerlab.rollout.engine import Engine
from brokerlab.rollout.model import Change, Options, Record

_GO_ON = "Run the playbook `rollout` again with the same profile to go on, or `rollback` to go back."

Job = common.Job[Options]


@dataclass(frozen=True)
class Outcome(common.Outcome):
    diffs: list[dict[str, str]] = field(default_factory=list)
    record: Record | None = None


def roll_out(job: Job, profile_name: str) -> Outcome:
    profile = profile_settings.load(profile_name)
    digest = profile_settings.digest(profile)
    if strangers := risky.strangers(job.options.accept_risky, profile_settings.named_keys(profile)):
        raise InputError("\n".join(strangers))
    with _open(job, "rollout") as cluster:
        site = live_target.LiveTarget(cluster, profile, job.options, job.say)
        last = _latest(cluster)
        if last and last.unfinished and not last.begun:
            # It was killed before its first change, so there is nothing to go on from.
            if not job.check:
                last.state = "undone"
                site.save(last)
        elif last and last.unfinished:
            cluster.recall(last.nodes)
            job.say(plan_text.state(last))
            if last.digest != digest:
                raise LabError(f"{plan_text.state(last)} {profile.path} is not that profile. {_GO_ON}")
            if refusals := site.review.refusals(_planned_already(cluster, last)):
                lines = [plan_text.state(last), "Refused. Nothing more was changed.", *refusals]
                return Outcome(False, "\n".join(lines), failed=True, record=last)
            if not job.check:
                return _drive(job, site, last, Engine.forward)
        survey = _survey(job, site)
        standing = _in_force(cluster)
        drifted = standing.id if standing and standing.digest == digest else None
        job.say(plan_text.plan(survey, profile.name, job.options, drifted))
        diffs = plan_text.diffs(survey.plans.values())
        no_probe = watch.missing_topic(cluster.kafka, job.options.probe_topic)
        if objections := survey.objections(job.limits) + no_probe:
            return Outcome(False, "\n".join(["Refused. Nothing was changed.", *objections]), True, diffs)
        if survey.is_empty:
            return Outcome(False, "Nothing to change.")
        record = survey.record(profile.name, digest, job.options)
        if job.check:
            return Outcome(
                True, "Drift was found." if drifted else "The plan can be rolled out.", diffs=diffs
            )
        return _drive(job, site, record, Engine.forward)


def roll_back(job: Job) -> Outcome:
    with _open(job, "rollback") as cluster:
        record = _to_take_back(cluster, job.options.id)
        if record is None or record.state == "undone":
            return Outcome(False, plan_text.nothing_to_take_back(record, _in_force(cluster)))
        cluster.recall(record.nodes)
        job.say(plan_text.plan_back(record, cluster.processes))
        plans = [progress.plan for progress in record.not_undone.values()]
        diffs = plan_text.diffs(plans, back=True)
        if refusals := _review_back(job, cluster, record):
            return Outcome(False, "\n".join(["Refused. Nothing was changed.", *refusals]), True, diffs)
        if job.check:
            return Outcome(True, plan_text.state(record), diffs=diffs)
        return _drive(job, live_target.LiveTarget(cluster, None, job.options, job.say), record, Engine.back)


def _planned_already(cluster: Cluster, record: Record) -> list[Change]:
    """What a resumed rollout would change without planning afresh."""
    if record.state == "going_back":
        return []
    midway = [each.plan for each in record.progress.values() if each.stage == "changing"]
    changes = [
        change
        for plan in midway
        for change in review_back.with_earlier_values(plan, cluster.processes.get(plan.node))
        if change.how != "cluster-wide"
    ]
    return changes + ([] if record.cluster_wide_begun else record.cluster_wide)


def _review_back(job: Job, cluster: Cluster, record: Record) -> list[str]:
    """Says what going back would cost, and gives what forbids it. After a failed gate, nothing does."""
    changes, accepted = review_back.losing(record, cluster.processes), job.options.accept_risky
    named = [change.key for each in record.progress.values() for change in each.plan.changes]
    costs = Costs(lambda: cluster.kafka)
    # A slip in the list must not hold up a rollback that does not need it.
    for line in risky.strangers(accepted, named) + review_back.accepted_costs(changes, accepted, costs):
        job.say(line)
    if not record.failure:
        return list(_withheld(job, cluster, record).values())
    for line in _withheld(job, cluster, record).values() if job.check else ():
        job.say(f"This would stay as it is. {line}")
    return []


def _withheld(job: Job, cluster: Cluster, record: Record) -> dict[str, str]:
    changes, costs = review_back.losing(record, cluster.processes), Costs(lambda: cluster.kafka)
    return review_back.withheld(changes, job.options.accept_risky, costs, gate_failed=bool(record.failure))


def _open(job: Job, purpose: str) -> AbstractContextManager[Cluster]:
    return opened(
        job.hosts, job.client, job.log_dir, None if job.check else purpose, live_target.extensions()
    )


def _read(cluster: Cluster, operation: str) -> Record:
    return Record.model_validate(cluster.journal.read(operation))


def _latest(cluster: Cluster) -> Record | None:
    latest = cluster.journal.latest(live_target.KIND)
    return _read(cluster, latest.id) if latest else None


def _in_force(cluster: Cluster) -> Record | None:
    """The last rollout that was finished and has not been taken back."""
    records = (_read(cluster, heading.id) for heading in reversed(cluster.journal.headings(live_target.KIND)))
    return next((record for record in records if record.state == "done"), None)


def _to_take_back(cluster: Cluster, chosen: str) -> Record | None:
    if not chosen:
        return _latest(cluster)
    ids = [heading.id for heading in cluster.journal.headings(live_target.KIND)]
    if chosen not in ids:
        raise InputError(
            f"rollout_id is {chosen}. The journal has: {safety.listed(reversed(ids)) or 'none'}."
        )
    for later in reversed(ids[ids.index(chosen) + 1 :]):
        if _read(cluster, later).state != "undone":
            raise InputError(f"Rollout {later} came after {chosen}, and builds on it. Take that back first.")
    return _read(cluster, chosen)


def _survey(job: Job, site: live_target.LiveTarget) -> Survey:
    cluster = site.cluster
    view = Restarts(cluster, job.limits, job.say).wait_for(lambda _: [])
    serving = [
        node for node in cluster.nodes if node.name in cluster.processes and safety.is_serving(node, view)
    ]
    with ThreadPoolExecutor(16) as pool:
        plans = list(pool.map(lambda node: site.plan(node, view), serving))
    for reason in cluster.hosts.lost.values():
        job.say(reason)
    return Survey(cluster.nodes, view, {plan.node: plan for plan in plans})


def _drive(job: Job, site: live_target.LiveTarget, record: Record, go: Callable[[Engine], None]) -> Outcome:
    stopped = None
    try:
        go(Engine(site, record, job.options, job.limits, job.say, partial(_withheld, job, site.cluster)))
    except LabError as error:
        if not record.begun:
            return Outcome(False, f"Refused. Nothing was changed.\n{error}", failed=True)
        stopped = error
    file = job.results_dir / f"rollout-{record.id}" / "report.txt"
    report = plan_text.report(record)
    job.say(report)
    lines = [plan_text.state(record), record.failure]
    saved = None
    try:
        write_atomically(file, f"{report}\n")
        write_atomically(file.with_name("journal.json"), record.model_dump_json(indent=1))
        job.say(f"This report is in {file}")
        saved = f"The report, with its timeline: {page.write(record, file.parent, str(stopped or ''))}"
    except OSError as error:
        job.say(f"The report could not be saved in {file}: {error.strerror}.")
    lines += [f"{name}: {why}" for name, why in record.passed_over.items() if why not in str(stopped)]
    if stopped:
        advice = _GO_ON if record.state == "going" else "Once that is put right, run the playbook `rollback`."
        lines += [f"Stopped: {stopped}", advice]
    elif record.state == "paused":
        lines.append(_GO_ON)
    failed = stopped is not None or (go is Engine.forward and record.state == "undone")
    return Outcome(record.begun, "\n".join(filter(None, [*lines, saved])), failed, record=record)
