"""The jobs of `brokerlab choose`: what each would cost, and running it as the playbook full_benchmark."""

import io
import json
import re
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TextIO

from brokerlab.baseline import plan as baseline
from brokerlab.choose import search, sizing
from brokerlab.choose.load import Load
from brokerlab.choose.model import Job
from brokerlab.choose.sizing import Candidate
from brokerlab.choose.suites import Study
from brokerlab.cloud import allowance, cost, layout
from brokerlab.cloud.cost import Cost
from brokerlab.errors import InputError, LabError
from brokerlab.roles import role_defaults
from brokerlab.suite.estimate import estimate, read_warmup_limit
from brokerlab.suite.load import expand
from brokerlab.workflow import parallel
from brokerlab.workflow.build_report import save
from brokerlab.workflow.choice_inputs import Site, is_up

# Ansible's default. With more, set-up is quicker and cheaper than estimated.
_FORKS = 5
_ERROR = re.compile(r"(?ms)^\[ERROR\]: (?:Task failed: )?(?:Action failed: )?(.*?)(?:\nOrigin: |\n\n|\Z)")


@dataclass(frozen=True)
class Order:
    """All that a job's playbook is given."""

    site: Site
    variables: Mapping[str, Any]
    suite: str  # the file's text
    factors: Sequence[float]
    cost: Cost
    skipped: str | None  # why its cluster cannot run the load


@dataclass(frozen=True)
class Ending:
    run_dir: Path | None
    seconds: float
    error: str
    not_destroyed: bool


def order(job: Job, candidate: Candidate, site: Site, study: Study, load: Load) -> Order:
    settings = sizing.lab(candidate, load, job.brokers)
    variables, sites = sizing.variables(settings), layout.lay_out(settings)
    shape = site.shape(variables)
    factors = [search.load_factor(job.brokers, each, load.target.utilisation) for each in job.counts]
    root = study.for_optimize() if job.kind == "optimize" else study.at_factors(factors, shape)
    suite, known = expand(root, shape), role_defaults("baseline") | dict(site.variables)
    work = estimate(suite, shape, warmup_limit=read_warmup_limit(known["benchmark_warmup_limit"]))
    tests = baseline.settings(known)
    seconds = work.seconds + allowance.seconds(
        sites, allowance.Pace(_FORKS, tests.disk_seconds, tests.link_seconds)
    )
    price = cost.estimate(cost.rates(settings, sites), seconds / 3600, work, "load" in sites)
    return Order(site, variables, study.text(root), factors, price, suite.points[0].skipped)


class _Transcript(io.StringIO):
    """Keeps a playbook's output, and passes it on."""

    def __init__(self, onward: TextIO | None) -> None:
        super().__init__()
        self._onward = onward

    def write(self, text: str) -> int:
        kept = super().write(text)
        if self._onward:
            with suppress(OSError):
                print(text, end="", file=self._onward, flush=True)
        return kept

    def first_error(self) -> str:
        text = re.sub(r"(?m)^\S+ \| ?|\x1b\[[\d;]*m", "", self.getvalue())
        return found[1].strip() if (found := _ERROR.search(text)) else "\n".join(text.splitlines()[-5:])


@dataclass
class Playbooks:
    extra_vars: Sequence[str]
    output: TextIO
    stop: threading.Event = field(default_factory=threading.Event)

    def check(self, wanted: Order) -> None:
        """The playbook's own checks of the inventory and the credentials. It creates nothing."""
        with tempfile.TemporaryDirectory(prefix="brokerlab-check-") as folder:
            said = _Transcript(None)
            outcome = self._play(wanted, Path(folder, "suite.yml"), Path(folder), None, said, "--check")
        if self.stop.is_set():
            raise KeyboardInterrupt
        if not outcome.ok:
            raise InputError(f"{wanted.site.source}: {said.first_error()}")

    def run(self, wanted: Order, suite_file: Path, results: Path, limit: float | None) -> Ending:
        """Returns once the lab is destroyed, or that has failed."""
        said, began, before = _Transcript(self.output), time.time(), set(results.glob("*"))
        outcome = self._play(wanted, suite_file, results, limit, said)
        try:
            is_left = outcome.not_destroyed or is_up(wanted.site.lab)
        except LabError:
            is_left = True
        # A run that could not write its report names no folder.
        run_dir = next(iter(set(results.glob("*")) - before), None)
        return Ending(run_dir, time.time() - began, "" if outcome.ok else said.first_error(), is_left)

    def _play(
        self, wanted: Order, suite_file: Path, results: Path, limit: float | None, said: TextIO, *flags: str
    ) -> parallel.Outcome:
        save(suite_file, wanted.suite)
        own = {"lab_suite": str(suite_file), "lab_results_dir": str(results), "cloud_spending_limit": limit}
        # The last one wins.
        given = [*self.extra_vars, json.dumps({**wanted.variables, **own})]
        options = [*(f"--extra-vars={each}" for each in given), *flags]
        return parallel.run_all({wanted.site.source: wanted.site.lab}, options, said, self.stop)[0]
