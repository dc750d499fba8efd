"""A search's answer, for the terminal."""

from pathlib import Path

from brokerlab import formatting as fmt
from brokerlab.analysis.recommend import Recommendation
from brokerlab.report import terminal
from brokerlab.report.optimum import words
from brokerlab.report.optimum.answer import Answer

_PLACES = {"clients": "Set these in your clients", "topics": "Set these on your topics"}


def render(answer: Answer, found: Recommendation, run: Path, written: Path) -> str:
    """`written` is the folder of the recommended files."""
    parts = [
        terminal.paragraph(words.headline(answer)),
        terminal.paragraph(" ".join(words.explanation(answer))),
    ]
    if rows := words.change_rows(answer):
        parts += ["", fmt.table(("setting", "from", "to", "applied by"), rows)]
        parts += [terminal.paragraph(f"{each.key}: {each.note}", "- ") for each in found.changes if each.note]
    said = [str(each) for each in words.problems(answer)]
    if answer.finished and answer.verdict:
        said.append(f"{answer.card.headline} {answer.verdict}")
    said += filter(None, [words.limit(answer)])
    if dropped := answer.outcome.dropped:
        said.append(f"Dropped, as they added nothing: {words.listed(dropped)}.")
    said += [f"The search ran {words.effort(answer)}."] * bool(answer.tried)
    parts += ["", *(terminal.paragraph(line, "- ") for line in said)]
    parts += terminal.bullets(
        "Left out of profile.yml:", [f"{k}: {why}" for k, why in found.left_out.items()]
    )
    parts += terminal.bullets("Read with care:", found.cautions if answer.tried else [])
    for sentence, command in next_steps(answer, run, written):
        parts += ["", terminal.paragraph(sentence), *[f"  {command}"] * bool(command)]
    return "\n".join(parts)


def next_steps(answer: Answer, run: Path, written: Path) -> list[tuple[str, str]]:
    """Each a sentence, and what to type if there is anything."""
    if not answer.finished:
        if not answer.run.stages:
            return []
        return [("To go on, run the same command again with", fmt.extra_variable("lab_resume", str(run)))]
    keys = {
        who: [key for key in answer.outcome.changes if words.owner(key) == who]
        for who in ("rollout", *_PLACES)
    }
    steps = [
        (f"{lead} yourself, as a rollout does not: {fmt.listed(keys[who], len(keys[who]))}.", "")
        for who, lead in _PLACES.items()
        if keys[who]
    ]
    if steps:
        steps[-1] = (f"{steps[-1][0]} Their files are in {written}", "")
    if keys["rollout"]:
        profile = fmt.extra_variable("lab_profile", str(written / "profile.yml"))
        steps.append(
            (
                "profile.yml has the cluster's changes, over the settings that the search began with. "
                "To see what it would change in production:",
                f"ansible-playbook brokerlab.kafka.rollout -i production {profile} --check --diff",
            )
        )
    return steps
