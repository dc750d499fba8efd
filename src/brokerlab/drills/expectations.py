"""What a drill may expect, and whether it got it."""

from collections.abc import Collection, Iterator, Sequence

from brokerlab.drills.model import LEADERS, Outcome, Step
from brokerlab.inputs import units
from brokerlab.inputs.node import Node

COUNTS = {
    "lost": "Acknowledged and lost",
    "duplicated": "Duplicated",
    "out_of_order": "Out of order",
    "corrupt": "Corrupt",
    "refused": "Refused to the producer",
    "unknown": "Of unknown outcome",
    "missed": "Missed by the consumers",
    "redelivered": "Delivered again",
}
TIMES = {
    "new_leader": "Time to a new leader",
    "new_controller": "Time to a new controller",
    "producer_pause": "Longest pause for producers",
    "consumer_pause": "Longest pause for consumers",
    "serving": "Time to serving again",
    "full_isr": "Time to full ISR",
    "balanced_leaders": "Time to balanced leaders",
}
_UNLESS_WAIVED = {"lost": 0.0, "corrupt": 0.0}


def read(layers: Sequence[Node]) -> dict[str, float]:
    """The most that each figure may be. A later layer wins, and `any` lifts a bound."""
    bounds = dict(_UNLESS_WAIVED)
    for layer in layers:
        for key, node in layer.mapping(COUNTS | TIMES).items():
            if node.says("any"):
                bounds.pop(key, None)
            else:
                bounds[key] = node.whole() if key in COUNTS else node.number(units.seconds)
    return bounds


def unmeasurable(bounds: Collection[str], timeline: Sequence[Step]) -> str | None:
    """A bound on what the drill never measures could not be broken."""
    if "new_controller" in bounds and not any(LEADERS.keys() & set(step.targets) for step in timeline):
        return f"new_controller needs a fault whose target is {' or '.join(LEADERS)}. Set it to `any`."
    return None


def figure(outcome: Outcome, key: str) -> float | None:
    """One of COUNTS or TIMES. Over several incidents, a time is the longest."""
    if key in COUNTS:
        return getattr(outcome.account, key, None)
    holders = [outcome] if key.endswith("_pause") else outcome.incidents
    return max((value for each in holders if (value := getattr(each, key)) is not None), default=None)


def show(key: str, value: float | None) -> str:
    return "" if value is None else f"{value:,.0f}" if key in COUNTS else f"{value:,.1f} s"


def breaches(outcome: Outcome) -> Iterator[tuple[str, str]]:
    """Each broken expectation's key, and a sentence."""
    for key, most in outcome.case.expect.items():
        value, title = figure(outcome, key), (COUNTS | TIMES)[key]
        bound = f"and the drill expects at most {most:,.10g}{' s' * (key in TIMES)}."
        if key == "new_leader" and (stuck := max(each.leaderless for each in outcome.incidents)):
            yield key, f"{title}: {stuck} of the partitions never had one, {bound}"
        elif key == "new_controller" and any(each.headless for each in outcome.incidents):
            yield key, f"{title}: there was none before the restore, {bound}"
        elif value is not None and value > most:
            yield key, f"{title}: {show(key, value)}, {bound}"
