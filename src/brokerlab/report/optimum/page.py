"""The report.html of a search."""

from dataclasses import replace
from pathlib import Path

from brokerlab.analysis import scorecard
from brokerlab.analysis.recommend import Recommendation
from brokerlab.analysis.results import Result
from brokerlab.analysis.sweeps import Sweep
from brokerlab.pages import html
from brokerlab.report import details, likeness_tables, page, rows
from brokerlab.report.optimum import text, trials, words
from brokerlab.report.optimum.answer import Answer
from brokerlab.report.rows import Bar

# The colour of the answer, as that of a verdict.
_TONES = {"improved": "met", "mended": "met", "out_of_bounds": "missed", "unfinished": "unsure"}


def render(answer: Answer, found: Recommendation) -> str:
    outcome, bound = answer.outcome, trials.Bound.of(answer.start.point)
    every = trials.rows(answer, bound)
    confirmed = [answer.start, *filter(None, [answer.finalist])] if answer.finished else []
    names = "yours", "winner" if answer.winner else "candidate"
    # With no contest and no findings: the search has judged them, and its gain is the only one.
    sweep = Sweep("Confirmation", [_named(*each) for each in zip(confirmed, names, strict=False)], [])
    section = (
        rows.section(1, sweep, details.steps_allowed(sweep.measured), answer.run.cluster)
        if confirmed
        else None
    )
    widest = max((each.spread for each in outcome.effects), default=0) or 1
    # The page may be read far from the folder, so it names no path of this machine.
    folder = Path("RUN")
    return html.fill(
        "optimum.html",
        **page.about(answer.run),
        answer=answer,
        tone=_TONES.get(outcome.status, ""),
        claim=words.headline(answer),
        explanation=words.explanation(answer),
        changes=words.change_rows(answer),
        found=found,
        problems=words.problems(answer),
        steps=text.next_steps(answer, folder, folder / "recommend"),
        effort=words.effort(answer),
        figure=words.figure(answer),
        bound=bound,
        trials=every,
        over_time=trials.over_time(answer, every),
        against_latency=trials.against_latency(answer, every, bound),
        effects=[(each, Bar(round(100 * each.spread / widest, 1), None, None)) for each in outcome.effects],
        limit=words.limit(answer),
        section=section and replace(section, findings=[]),
        verdicts=scorecard.of(*answer.narrowed(confirmed)).by_point,
        likeness=likeness_tables.build(answer.analysis.only([answer.start]))
        if answer.start.measured
        else None,
    )


def _named(result: Result, name: str) -> Result:
    """Tables and charts label a point with what it varies."""
    point = result.point.model_copy(update={"varied": {"Settings": name}})
    return replace(result, point=point, measured=result.measured and replace(result.measured, point=point))
