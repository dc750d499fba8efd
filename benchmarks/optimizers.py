"""The search behind `optimize`, beside random search, one-factor sweeps and Optuna's TPE.

    python -m benchmarks.optimizers [--seeds 20] [--flat-seeds 100] [--first-seed 0] [--forest] [SURFACE...]

Ours gets 60 trials. On the same seed each rival gets all that ours spent, with a restart priced as 4 trials.
A score is the true figure of what a method recommends, as a share of the optimum, and 0 if those settings
fail or miss the bound. It exits with 1 if a target is missed. docs/optimize-method.md has the figures.
"""

import argparse
import sys
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from statistics import fmean, median
from unittest.mock import patch

from benchmarks.searching import rivals
from benchmarks.searching.forest import Forest
from benchmarks.searching.machine import Machine, problem, search
from benchmarks.searching.surfaces import SURFACES, Surface
from brokerlab.optimize import engine, regression
from brokerlab.optimize.model import Changes, Outcome

TRIALS = 60
LEAST_SHARE, LEAST_WITHIN, MOST_CLAIMS = 0.9, 0.95, 0.05
RIVALS: dict[str, Callable[[Machine, int, int], Changes]] = {
    "random": rivals.at_random,
    "sweeps": rivals.one_factor,
    "TPE": rivals.tpe,
}


@dataclass(frozen=True)
class Result:
    seed: int
    outcome: Outcome
    cost: int


def ours(surface: Surface, seed: int) -> Result:
    asked, machine = problem(surface, seed, TRIALS), Machine(surface, seed)
    outcome = engine.conclude(asked, search(asked, machine))
    return Result(seed, outcome, max(machine.cost, TRIALS))


def covered(surface: Surface, results: Sequence[Result]) -> list[bool]:
    """For each gain reported, whether its interval holds the true one."""
    found = []
    for outcome in (each.outcome for each in results):
        if gain := outcome.gain:
            change = surface.at(outcome.finalist)[0] / surface.at({})[0] - 1
            found.append(gain.low <= (change if surface.higher_is_better else -change) <= gain.high)
    return found


def compare(surface: Surface, results: Sequence[Result], with_rivals: bool) -> list[str]:
    """Prints each method's line, and gives the targets that were missed."""
    picks = {"ours": [each.outcome.changes for each in results]}
    for name, rival in RIVALS.items() if with_rivals else ():
        picks[name] = [rival(Machine(surface, each.seed), each.cost, each.seed) for each in results]
    if with_rivals and any(each.restart for each in surface.space):
        free = partial(rivals.tpe, free_restarts=True)
        picks["TPE, free restarts"] = [free(Machine(surface, it.seed), TRIALS, it.seed) for it in results]
    shares = {name: [surface.share(changes) for changes in every] for name, every in picks.items()}
    for name, every in picks.items():
        inert = fmean(each.key in changes for changes in every for each in surface.inert)
        own, within = sorted(shares[name]), sum(map(bool, shares[name]))
        print(
            f"  {name:<20}median {median(own):.3f}, lower quartile {own[len(own) // 4]:.3f}, "
            f"works and keeps the bound {within}/{len(own)}, inert keys changed {inert:.0%}"
        )
    own = shares["ours"]
    targets = {
        f"a median of {LEAST_SHARE:.0%} of the optimum": median(own) >= LEAST_SHARE,
        "no worse than TPE": median(own) >= median(shares.get("TPE", own)),
        "keeps the bound 19 times in 20": fmean(map(bool, own)) >= LEAST_WITHIN,
    }
    return [target for target, met in targets.items() if not met]


def false_claims(results: Sequence[Result]) -> list[str]:
    claims = sum(bool(each.outcome.changes) for each in results)
    print(f"  {'ours':<20}claimed a gain {claims}/{len(results)}")
    return [f"a gain claimed at most {MOST_CLAIMS:.0%} of the time"] * (claims > MOST_CLAIMS * len(results))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("surfaces", nargs="*", metavar="SURFACE", help=", ".join(SURFACES))
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--flat-seeds", type=int, default=100)
    parser.add_argument(
        "--first-seed", type=int, default=0, help="tune the search on others than the default"
    )
    parser.add_argument("--forest", action="store_true", help="ours alone, with a forest as its model")
    options = parser.parse_args()
    if unknown := set(options.surfaces) - set(SURFACES):
        parser.error(f"no surface is named {', '.join(sorted(unknown))}")
    missed, intervals = [], []
    for surface in (SURFACES[name] for name in options.surfaces or SURFACES):
        count = options.seeds if surface.active else options.flat_seeds
        with patch.object(regression, "Regression", Forest) if options.forest else nullcontext():
            results = [ours(surface, options.first_seed + n) for n in range(count)]
        intervals += (own := covered(surface, results))
        print(
            f"{surface.name}: {len(surface.space)} keys, {len(surface.inert)} inert, "
            f"noise {surface.noise:.0%}, start {surface.share({}):.2f}, "
            f"cost {median(each.cost for each in results):g}, gain covered {sum(own)}/{len(own)}"
        )
        targets = compare(surface, results, not options.forest) if surface.active else false_claims(results)
        missed += [f"Missed on {surface.name}: {target}" for target in targets]
        sys.stdout.flush()
    print(f"The 95% interval covered the true gain {sum(intervals)}/{len(intervals)}", *missed, sep="\n")
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
