"""The highest rate within a bound, in a few runs of the point's own length.

At full speed a latency is mostly the wait in the client's buffer, and settings that slow the client would
look best. A full search for the rate would take too long for each trial of `optimize`.
"""

import math

from brokerlab.analysis import verdicts
from brokerlab.analysis.holding import carried_rate, holds
from brokerlab.results.model import Measurement, SearchStep
from brokerlab.suite.model import Point
from brokerlab.trials.search import Measure
from brokerlab.trials.watch import TrialFailed

# How far apart the rate that held and the rate that broke may be left, and the most runs to get there.
_ROUGH, _FINE = (1.3, 5), (1.12, 7)
_FIRST = 0.8  # of full speed


def short_search(point: Point, measure: Measure, fine: bool) -> tuple[Measurement, list[SearchStep]]:
    """Gives the fastest run that held, and every run."""
    narrow, most_runs = _FINE if fine else _ROUGH
    flat_out = point.model_copy(update={"rate": "max"})
    best = measure(flat_out)
    broke = carried_rate(point, best)
    verdict = verdicts.of_measurements(flat_out, [best])
    met = bool(verdict and verdict.status == "met") and holds(flat_out, best)[0]
    why = "At full speed, within the bound." if met else "At full speed, for a first guess."
    steps = [SearchStep(value=broke, records_per_s=broke, held=met, why=why)]
    held, rate = broke * met, broke * _FIRST
    while len(steps) < most_runs and broke > held * narrow and rate >= 1:
        paced = point.model_copy(update={"rate": rate})
        measured = measure(paced)
        kept, why = holds(paced, measured)
        steps.append(SearchStep(value=rate, records_per_s=carried_rate(point, measured), held=kept, why=why))
        if kept:
            best, held = measured, rate
        else:
            broke = rate
        rate = math.sqrt(held * broke) if held else broke / len(steps)
    if not held:
        raise TrialFailed(f"No rate held, down to {steps[-1].value:,.0f} records/s. {steps[-1].why}")
    if broke > held * _FINE[0]:
        best.notes.append(f"The highest rate within the bound is between this and {broke:,.0f} records/s.")
    return best, steps
