"""The loop over one stage's trials."""

from collections.abc import Callable
from itertools import zip_longest

from brokerlab.analysis.ledger import Ledger
from brokerlab.lab.cluster import Cluster
from brokerlab.lab.model import Lab
from brokerlab.results.folder import RunFolder
from brokerlab.results.model import Run
from brokerlab.suite.estimate import estimate
from brokerlab.suite.model import Point, Suite
from brokerlab.suite.shape import Shape
from brokerlab.trials.guard import Limits
from brokerlab.trials.progress import Progress
from brokerlab.trials.visit import skipped, visiting


def run_stage(lab: Lab, cluster: Cluster, stage: int, limits: Limits, say: Callable[[str], None]) -> None:
    """Run the stage's trials that are not in trials.jsonl yet. `cluster` is as just read back."""
    assert lab.run_dir
    folder = RunFolder(lab.run_dir)
    run = folder.read()
    shape = Shape(**(run.shape or {}))
    ledger = Ledger(run, folder.trials())
    pending = ledger.pending(stage)
    if not pending:
        return
    progress = _progress(run, ledger, shape, stage, say)
    with visiting(lab, run, cluster, stage, limits, progress, say) as visit:
        if not visit.unmet:
            visit.runner.prime([point for point, _ in pending])
        while pending:
            for (point, repeat), (following, _) in zip_longest(pending, pending[1:], fillvalue=(None, 0)):
                assert point
                if ledger.is_precise(point):
                    progress.end(None)
                    continue
                progress.begin(point, repeat)
                if why := visit.unmet or ledger.reason_to_skip(point, repeat):
                    trial = skipped(point, repeat, stage, why)
                else:
                    trial = visit.runner.run(point, repeat, stage, following)
                if trial.measurement:
                    trial.measurement.notes += visit.adjustments
                folder.append(trial)
                ledger.add(trial)
                progress.end(trial)
            if pending := ledger.grant_spares(stage):
                folder.write(run)
                progress.extend([_seconds(point, shape) for point, _ in pending])


def _seconds(point: Point, shape: Shape) -> float:
    return estimate(Suite(name="", points=[point]), shape).seconds / point.repeats


def _progress(run: Run, ledger: Ledger, shape: Shape, stage: int, say: Callable[[str], None]) -> Progress:
    ahead = [point for index in range(stage, len(run.stages)) for point, _ in ledger.pending(index)]
    seconds = [_seconds(point, shape) for point in ahead]
    return Progress(run.suite.points, seconds, sum(len(each.trials) for each in run.stages), say)
