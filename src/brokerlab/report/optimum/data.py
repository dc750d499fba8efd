"""optimize.json."""

from dataclasses import asdict
from typing import Any

from brokerlab.analysis import verdicts
from brokerlab.analysis.recommend import Recommendation
from brokerlab.analysis.results import Result
from brokerlab.optimize.model import Gain
from brokerlab.report.optimum import words
from brokerlab.report.optimum.answer import Answer

FILE = "optimize.json"
FORMAT_VERSION = 1


def of(answer: Answer, found: Recommendation) -> dict[str, Any]:
    outcome, measured = answer.outcome, answer.recommended.measured
    rejected = None
    if answer.finalist and not answer.winner:
        rejected = _confirmed(answer, answer.finalist) | {
            "changes": answer.in_lab(outcome.finalist),
            "gain": outcome.gain and asdict(outcome.gain),
        }
    return {
        "format_version": FORMAT_VERSION,
        "run": answer.run.id,
        "status": outcome.status,
        "answer": " ".join([words.headline(answer), *words.explanation(answer)]),
        "goal": answer.goal,
        "unit": words.figure(answer).unit,
        "changes": answer.in_lab(outcome.changes),
        "gain": gain(answer),
        "start": _confirmed(answer, answer.start) if answer.finished else None,
        "winner": answer.winner and _confirmed(answer, answer.winner),
        "rejected": rejected,
        "slo": answer.verdict and answer.card.status,
        "slo_detail": answer.verdict and str(answer.verdict),
        "dropped": answer.in_lab(outcome.dropped),
        "effects": [asdict(each) for each in outcome.effects],
        "trials": len(answer.tried),
        "restarts": len(answer.restarts),
        "limited_by": measured and measured.limit.name,
        "evidence": measured and measured.limit.evidence,
        "cautions": [
            *map(str, words.problems(answer)),
            *(f"{each.key}: {each.note}" for each in found.changes if each.note),
            *found.cautions,
        ],
    }


def gain(answer: Answer) -> dict[str, float] | None:
    """Of what is recommended. None if a start that was mended had no figure."""
    found = answer.outcome.gain if answer.winner else Gain(0.0, 0.0, 0.0)
    return asdict(found) if found else None


def _confirmed(answer: Answer, result: Result) -> dict[str, Any]:
    verdict = verdicts.of_result(result)
    return {
        "point": result.point.id,
        "figure": answer.figure(result),
        "trials": len(answer.confirming(result)),
        "slo": verdict and verdict.status,
    }
