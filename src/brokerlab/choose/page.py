"""choice.html: one page to take to a review."""

from urllib.parse import quote

from brokerlab.choose import conclusion
from brokerlab.choose.model import Choice
from brokerlab.choose.suites import as_yaml
from brokerlab.inputs.units import show_time
from brokerlab.pages.html import fill


def render(choice: Choice) -> str:
    winner = next((each for each in choice.candidates if each.outcome == "chosen"), None)
    own = [each for each in choice.attempts if each.job.candidate == choice.chosen]
    passed = [
        (attempt, step)
        for attempt in own
        for step in attempt.steps
        if attempt.job.kind == "confirm" and step.status == "met"
    ]
    return fill(
        "choice.html",
        choice=choice,
        winner=winner,
        proof=passed[-1] if passed and choice.confirmed else None,
        headline=conclusion.headline(choice),
        variables=as_yaml(choice.variables),
        changes=as_yaml(choice.changes or {}),
        labs=sum(each.run is not None for each in choice.attempts),
        figures=conclusion.figures,
        label=conclusion.label,
        money=conclusion.money,
        link=quote,
        time=lambda seconds: f"{seconds / 86400:g} d" if seconds >= 86400 else show_time(seconds),
    )
