"""Run folders of a search, with made-up figures. The trials are chosen here, and the engine confirms them."""

import random
import textwrap
from datetime import timedelta

from brokerlab.analysis.settings import flat
from brokerlab.optimize import engine, history, steps
from brokerlab.optimize.model import Ask
from brokerlab.optimize.space import with_starts
from brokerlab.results.folder import RunFolder
from brokerlab.results.model import Search, Settling
from brokerlab.suite.load import load_suite, load_variants
from brokerlab.suite.shape import Shape
from brokerlab.suite.stages import stage_overrides
from tests.support import runs


def write(path, text, figures, tries, finalist, stop_after=None, scale=1.0, noise=0.02, **fields):
    """From the settings and the phase, `figures` gives `rate`, `p50_ms`, `cores` and any other field."""
    file, shape, chance = path.with_suffix(".yml"), Shape(), random.Random(1)
    file.write_text(textwrap.dedent(text))
    variants, suite = load_variants(file, shape, scale), load_suite(file, shape, scale)
    status = "complete" if stop_after is None else "interrupted"
    run = runs.run([], id=path.name, suite=suite, profile="stock", status=status, **fields)
    run.search = Search(space=with_starts(run), trial_seconds=25, restart_seconds=60)
    run.suite.points = []
    asks = [
        *(Ask(each, "explore") for each in [{}, *tries]),
        Ask(finalist, "prune"),
        Ask(finalist, "confirm"),
    ]
    folder, seen = RunFolder(path), []
    while len(seen) != stop_after and (
        ask := asks.pop(0) if asks else engine.ask(history.problem(run), seen)
    ):
        stages = len(run.stages)
        steps.add(run, ask, variants.point, lambda point: stage_overrides(point, shape.kafka_version))
        step = run.search.steps[-1]
        if len(run.stages) > stages:
            run.stages[-1].settling.append(Settling(seconds=30))
            step.restart_seconds = 60
        point = next(each for each in run.suite.points if each.id == step.point)
        trial = _trial(point, step, chance.uniform(1 - noise, 1 + noise), **figures(flat(point), step.phase))
        trial.stage, trial.started = len(run.stages) - 1, runs.STARTED + timedelta(seconds=25 * len(seen))
        trial.ended = trial.started + timedelta(seconds=25)
        path.mkdir(exist_ok=True)
        folder.append(trial)
        seen.append(history.observe(run, step, trial))
    run.search.finished = stop_after is None
    folder.write(run)
    return folder


def _trial(point, step, luck, rate=1000, p50_ms=5.0, cores=1.0, ended_early_at=None, **fields):
    def measured(load):
        return {"rate": rate * luck if isinstance(load.rate, str) else load.rate, "p50_ms": p50_ms * luck}

    if point.workloads:
        fields["workloads"] = {n: runs.measurement(it, **measured(it)) for n, it in point.workloads.items()}
    seen = runs.metrics(broker_cpu_cores=cores * luck)
    trial = runs.trial(point, step.repeat, seen=seen, **measured(point), **fields)
    return trial.model_copy(update={"ended_early_at": ended_early_at})
