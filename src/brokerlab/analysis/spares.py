"""Where spare repeats would do most good."""

from collections.abc import Iterator, Mapping, Set

from brokerlab.analysis import stats, sweeps, verdicts
from brokerlab.analysis.results import Analysis
from brokerlab.analysis.sweeps import Contest
from brokerlab.suite.twins import originals

# To stop at the first look that shows a winner would give chance a try at every look. So a contest is
# closed early only at a risk this many times smaller (the Haybittle-Peto rule).
_EARLY_STRICTNESS = 20


def next_round(analysis: Analysis, spare: int, may_run: Mapping[str, int], precise: Set[str]) -> list[str]:
    """At most `spare` points to run once more.

    `may_run` has the originals that can take a spare now, with their repeats so far. Unsure bounds and open
    contests take turns: the one with the fewest repeats goes first.
    """
    original = originals(analysis.run.suite.points)
    questions = [
        [original[each.point.id]]
        for each in analysis.measured
        if original[each.point.id] in may_run
        and not each.errors
        and (verdict := verdicts.judge(each))
        and verdict.status == "unsure"
    ]
    for sweep in sweeps.group(analysis.results):
        for contest in sweep.contests:
            names = list(dict.fromkeys(original[each] for each in _contenders(contest, len(sweep.contests))))
            # More of one side alone would set its late trials against the other's early ones.
            if len(names) > 1 and all(name in may_run for name in names):
                questions.append([name for name in names if name not in precise])
    chosen: dict[str, None] = {}
    for names in sorted(filter(None, questions), key=lambda names: min(may_run[name] for name in names)):
        room = spare - len(chosen)
        new = [name for name in names if name not in chosen]
        if min(len(new), 2) <= room:
            chosen |= dict.fromkeys(new[:room])
    return list(chosen)


def _contenders(contest: Contest, families: int) -> Iterator[str]:
    """The leader, then the rivals that it has neither clearly beaten nor clearly equalled, nearest first."""
    best = contest.estimates[contest.ranking.best]
    yield contest.best.point.id
    for place in contest.nearest_first([*contest.ranking.tied, *contest.ranking.beaten]):
        rival = contest.estimates[place]
        found = stats.change(rival, best)
        if found is None or found.low is None or found.high is None:
            continue
        equal = max(-found.low, found.high) <= 2 * stats.SMALLEST_DIFFERENCE
        strictly = stats.change(rival, best, _EARLY_STRICTNESS * families)
        decided = place in contest.ranking.beaten and strictly and strictly.significant
        if not equal and not decided:
            yield contest.entrants[place].point.id
