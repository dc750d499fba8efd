"""`brokerlab choose` from start to end: the checks, one lab after another, and the page."""

import json
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from brokerlab import formatting as fmt
from brokerlab.analysis import results
from brokerlab.choose import conclusion, load, page, reading, search, sizing
from brokerlab.choose.model import Attempt, Choice, Job, Size, Status
from brokerlab.cloud import cost, layout, settings
from brokerlab.cloud.limits import reported
from brokerlab.errors import Faults, InputError, LabError
from brokerlab.lab.stated_limits import StatedLimits
from brokerlab.report.optimum import data as optimum
from brokerlab.results.folder import RunFolder
from brokerlab.workflow import choice_jobs, parallel
from brokerlab.workflow.build_report import save
from brokerlab.workflow.choice_inputs import Inputs
from brokerlab.workflow.choice_jobs import Ending, Order, Playbooks

PAGE, DATA, PROFILE = "choice.html", "choice.json", "profile.yml"


class Chooser:
    def __init__(self, inputs: Inputs, playbooks: Playbooks, say: Callable[[str], None]) -> None:
        """Refuses what the clouds, the playbook or the spending limit would. It creates nothing."""
        self._inputs, self._playbooks, self._say = inputs, playbooks, say
        self._study, self._load = inputs.study, inputs.load
        self._candidates = {each.name: each for each in inputs.candidates}
        self._attempts: list[Attempt] = []
        self._changes: dict[str, Any] | None = None
        self._recommend: Path | None = None
        self._folder = Path()
        self.started = datetime.now(UTC)
        self._ask_for_limits()
        self._size()
        self._check_jobs()
        self._estimates = search.estimates(self._sizes, self._estimate, self._study.optimizes)
        if any(self._sizes.values()) and not self._next():
            raise InputError(
                f"cloud_spending_limit is {inputs.spending_limit:.2f}, too little to measure and confirm "
                f"any candidate. The likeliest takes about {self._estimates.first_wins:.2f}. Nothing was "
                "created. Raise the limit, or shorten the suite's trials."
            )

    def run(self, folder: Path) -> Choice:
        """Every lab is destroyed when this returns, unless the status says otherwise."""
        self._folder = folder
        stop = self._playbooks.stop
        status: Status = "running"
        with parallel.on_signals(stop.set):
            try:
                while status == "running" and not stop.is_set() and (planned := self._next()):
                    self._save(status)
                    job, held_back = planned
                    wanted, ending = self._start(job, held_back)
                    status = "not_destroyed" if ending.not_destroyed else status
                    self._record(job, wanted, ending)
                if status == "running" and not stop.is_set():
                    status = conclusion.status(search.standings(self._sizes, self._attempts))
            finally:
                choice = self._save("interrupted" if status == "running" else status)
        return choice

    def _ask_for_limits(self) -> None:
        faults, known = Faults(), dict[tuple[str, str], StatedLimits | None]()
        for name, each in self._candidates.items():
            place = each.inventory, each.settings.broker_type
            if place not in known:
                known[place] = None
                self._say(f"Reading the limits of {each.settings.broker_type}.")
                with faults.collect():
                    known[place] = reported.of_brokers(self._inputs.sites[each.inventory].lab, each.settings)
            self._candidates[name] = replace(each, reported=known[place])
        faults.check()

    def _check_jobs(self) -> None:
        """Each candidate's first jobs are read, and one for each inventory is rehearsed."""
        faults, rehearsed = Faults(), dict[str, Order]()
        for name, sizes in self._sizes.items():
            for job in search.first_jobs(name, sizes, self._study.optimizes):
                with faults.collect():
                    if why := (wanted := self._order(job)).skipped:
                        raise InputError(
                            f"{name} cannot run the suite. {why} Change it, or drop the candidate."
                        )
                    rehearsed.setdefault(self._candidates[name].inventory, wanted)
        for name, wanted in rehearsed.items():
            self._say(f"Checking {name}.")
            with faults.collect():
                self._playbooks.check(wanted)
        faults.check()

    def _size(self) -> None:
        """Again whenever more is known of the load or of a candidate's disks."""
        local = {e.job.candidate: e.local_disk_bytes for e in self._attempts if e.local_disk_bytes}
        self._sizings = {
            name: sizing.of(each, self._load, self._inputs.max_brokers, local.get(name))
            for name, each in self._candidates.items()
        }
        self._sizes = {name: each.sizes for name, each in self._sizings.items()}
        self._orders: dict[Job, Order] = {}

    def _order(self, job: Job) -> Order:
        if job not in self._orders:
            candidate = self._candidates[job.candidate]
            site = self._inputs.sites[candidate.inventory]
            self._orders[job] = choice_jobs.order(job, candidate, site, self._study, self._load)
        return self._orders[job]

    def _estimate(self, job: Job) -> float:
        total = self._order(job).cost.total
        return math.inf if total is None else total

    @property
    def _left(self) -> float:
        limit = self._inputs.spending_limit
        return math.inf if limit is None else limit - sum(each.spent for each in self._attempts)

    def _next(self) -> tuple[Job, float] | None:
        return search.next_job(self._sizes, self._attempts, self._estimate, self._left, self._study.optimizes)

    def _start(self, job: Job, held_back: float) -> tuple[Order, Ending]:
        wanted, number = self._order(job), len(self._attempts) + 1
        clusters = f", for clusters of {fmt.listed(map(str, job.counts), 99)}" * (job.kind == "measure")
        self._say(
            f"\nLab {number}, to {job.kind}: {job.brokers} brokers of {job.candidate}{clusters}. "
            f"It should cost at most {conclusion.money(self._estimate(job))}."
        )
        # Half a cent more, since the playbook makes the same estimate and may round it otherwise.
        limit = None if math.isinf(self._left) else self._left - held_back + 0.005
        suite_file = self._folder / "suites" / f"{number}-{job.kind}.yml"
        return wanted, self._playbooks.run(wanted, suite_file, self._folder / "runs", limit)

    def _record(self, job: Job, wanted: Order, ending: Ending) -> None:
        attempt = Attempt(job=job, had_cluster=False)
        self._attempts.append(attempt)
        try:
            if not ending.run_dir:
                raise LabError(f"Nothing was created. {ending.error}")
            attempt.run = str(ending.run_dir.relative_to(self._folder))
            attempt.spent = (wanted.cost.per_hour or 0) * ending.seconds / 3600
            run = RunFolder(ending.run_dir).read()
            attempt.had_cluster = run.cluster is not None
            attempt.spent += (wanted.cost.transfer or 0) * attempt.had_cluster
            if run.status == "interrupted" and self._playbooks.stop.is_set():
                raise LabError("It was interrupted.")
            if job.kind == "optimize":
                self._take_changes(attempt, ending.run_dir, run.reason)
            else:
                self._take_verdicts(attempt, wanted, ending.run_dir)
        except LabError as error:
            attempt.failure = " ".join(str(error).split())
        self._size()
        verdicts = ", ".join(f"{each.brokers} brokers {each.status}" for each in attempt.steps)
        self._say(f"Lab {len(self._attempts)}: {attempt.failure or verdicts or 'done'}")

    def _take_changes(self, attempt: Attempt, run_dir: Path, reason: str | None) -> None:
        if reason or not (file := run_dir / optimum.FILE).exists():
            raise LabError(reason or f"It wrote no {optimum.FILE}.")
        found = json.loads(file.read_bytes())
        changes, attempt.cautions = found["changes"], found["cautions"]
        study, brokers = replace(self._study, changes=changes), self._inputs.sites.values()
        [base] = study.suite(self._inputs.shape).points
        self._load = load.bounded(base, self._load.target, [each.broker_settings() for each in brokers])
        self._study, self._changes, self._recommend = study, changes, run_dir / "recommend"

    def _take_verdicts(self, attempt: Attempt, wanted: Order, run_dir: Path) -> None:
        analysis = results.read(RunFolder(run_dir))
        steps = reading.steps(analysis, attempt.job, wanted.factors)
        if not self._load.is_measured and (measured := reading.nearest_the_load(analysis, wanted.factors)):
            self._load = self._load.counted(analysis, measured)
        if wanted.variables["cloud_local_disks"]:
            attempt.local_disk_bytes = (analysis.run.shape or {}).get("disk_bytes")
        attempt.steps, attempt.cautions = steps, list(reading.cautions_of(analysis))

    def _save(self, status: Status) -> Choice:
        choice = self.so_far(status)
        if choice.chosen and (profile := self._profile(choice.chosen)):
            save(self._folder / PROFILE, profile)
        save(self._folder / DATA, choice.model_dump_json(indent=2) + "\n")
        save(self._folder / PAGE, page.render(choice))
        return choice

    def so_far(self, status: Status) -> Choice:
        found = search.standings(self._sizes, self._attempts)
        best = conclusion.chosen(found)
        size = best.enough if best else None
        entries = [
            conclusion.entry(
                each, found, self._candidates[each.name], self._sizings[each.name].why_no_fewer, status
            )
            for each in found
        ]
        entries.sort(key=lambda e: (e.outcome != "chosen", e.least.monthly_cost if e.least else math.inf))
        lists = {e.inventory: e.settings.prices for e in self._candidates.values() if e.settings.prices}
        return Choice(
            status=status,
            started=self.started,
            suite=self._inputs.suite.name,
            utilisation=self._load.target.utilisation,
            max_brokers=self._inputs.max_brokers,
            workloads=self._load.workloads(),
            currency=next(iter(lists.values())).currency,
            prices=[f"{name}: prices of {each.date} ({each.source})" for name, each in lists.items()],
            chosen=best.name if best else None,
            confirmed=bool(best and best.is_confirmed),
            monthly_cost=size.monthly_cost if size else None,
            variables=self._variables(best.name, size) if best and size else {},
            changes=self._changes,
            recommend=str(self._recommend.relative_to(self._folder)) if self._recommend else None,
            candidates=entries,
            attempts=self._attempts,
            spent=sum(each.spent for each in self._attempts),
            spending_limit=self._inputs.spending_limit,
            estimates=self._estimates,
            cautions=list(dict.fromkeys(self._cautions(best))),
        )

    def _variables(self, name: str, size: Size) -> dict[str, Any]:
        """Without those that neither it nor its inventory sets."""
        given, usual = self._inputs.sites[self._candidates[name].inventory].variables, settings.defaults()
        found = {key: value for key, value in size.variables.items() if not value == usual[key] == given[key]}
        return found | ({"lab_profile": str(self._folder / PROFILE)} if self._profile(name) else {})

    def _profile(self, name: str) -> str | None:
        [point] = self._study.suite(self._inputs.shape).points
        return self._study.profile(point, self._inputs.sites[self._candidates[name].inventory].lab.profile)

    def _cautions(self, best: search.Standing | None) -> Iterator[str]:
        yield from self._study.notes(self._inputs.suite)
        optimized = [each for each in self._attempts if each.job.kind == "optimize"]
        if optimized and self._changes is None:
            yield "The search for settings gave no answer, so the candidates ran with the suite's own."
        elif self._changes:
            yield f"The settings were found on {optimized[-1].job.candidate}. Others may suit other machines."
            yield from optimized[-1].cautions
        yield from self._load.cautions
        if best:
            own = self._candidates[best.name].settings
            yield from cost.rates(own, layout.lay_out(own)).left_out
            yield from next(each.cautions for each in reversed(best.attempts) if each.steps)
