"""A search's answer in plain words, the same for the terminal, the page and the files."""

from collections.abc import Iterator
from dataclasses import dataclass

from brokerlab import formatting as fmt
from brokerlab.analysis import cautions, findings, gaps, recommend, settings
from brokerlab.analysis.compare import ABOUT_THE_SAME
from brokerlab.analysis.figures import set_rate
from brokerlab.analysis.results import Result
from brokerlab.analysis.stats import SMALLEST_DIFFERENCE
from brokerlab.optimize.model import Changes, Gain
from brokerlab.report.optimum.answer import Answer
from brokerlab.suite import mix
from brokerlab.suite.tunable import TOPIC

# Warnings that the few gravest do not include, and that put a confirmed figure in doubt.
_DOUBTS = ("errors", "lost records", "broker only", "trials failed")


@dataclass(frozen=True)
class Figure:
    """What a goal measures."""

    name: str
    unit: str
    better: str  # than another figure: more, lower, less
    worse: str

    def change(self, gain: Gain) -> str:
        """Such as "42% more throughput (95% interval: 31% to 55% more)"."""

        def way(share: float) -> str:
            return self.better if share >= 0 else self.worse

        def size(share: float) -> str:
            # Nothing is ever 100% lower.
            nearly_all = self.better != "more" and share >= 0.99
            return f"{min(share, 0.999):.1%}" if nearly_all else fmt.percent(abs(share))

        share, low, high = (size(each) for each in (gain.share, gain.low, gain.high))
        low += f" {way(gain.low)}" * (way(gain.low) != way(gain.high))
        return f"{share} {way(gain.share)} {self.name} (95% interval: {low} to {high} {way(gain.high)})"


def figure(answer: Answer) -> Figure:
    point = answer.start.point
    if answer.goal == "cpu":
        return Figure("broker CPU", "cores a broker", "less", "more")
    if answer.goal == "latency":
        if any(each.slo for each in point.workloads.values()):
            return Figure("latency in the workload nearest its bound", "times the bound", "lower", "higher")
        return Figure("p99 in the slowest workload" if point.workloads else "p99", "ms", "lower", "higher")
    if point.load_factor == "search":
        return Figure("load", "times the set rates", "more", "less")
    if any(set_rate(each) for each in point.workloads.values()):
        return Figure("throughput in the workloads at full speed", "records/s", "more", "less")
    return Figure("throughput", "records/s", "more", "less")


def headline(answer: Answer) -> str:
    outcome, count = answer.outcome, len(answer.outcome.changes)
    changes = fmt.count(count, "change")
    if outcome.status == "improved" and outcome.gain:
        return f"{changes}{' together' * (count > 1)} gave {figure(answer).change(outcome.gain)}."
    if outcome.status == "mended":
        is_unsure = answer.verdict and answer.verdict.status != "met"
        how = " in every fresh trial, but it takes more to be sure of the slo" if is_unsure else ""
        return f"Your settings did not {_asked(answer)}. {changes} mended that{how}."
    if outcome.status == "out_of_bounds":
        return f"No settings were shown to {_asked(answer)}."
    return "Nothing beat your settings." if answer.finished else "The search has not finished."


def _asked(answer: Answer) -> str:
    bounded = any(each.slo for each in mix.parts(answer.start.point))
    return "carry the load within its bounds" if bounded else "carry the load"


def explanation(answer: Answer) -> list[str]:
    """The sentences that follow the headline."""
    outcome, words = answer.outcome, figure(answer)
    if not answer.finished:
        return ["Nothing is recommended until it has been confirmed."]

    def measured(result: Result) -> str:
        trials = fmt.count(len(answer.confirming(result)), "fresh trial")
        mean = answer.figure(result)
        return f"{f'a mean of {fmt.number(mean)} {words.unit}' if mean else 'no figure'} in {trials}"

    said = [f"Your settings gave {measured(answer.start)}."]
    if answer.winner:
        said = [f"The winner gave {measured(answer.winner)}, and your settings {measured(answer.start)}."]
        if outcome.status == "mended" and outcome.gain:
            said.append(f"That is {words.change(outcome.gain)}.")
    elif answer.finalist:
        said.append(f"The best candidate, {listed(outcome.finalist)}, {_why_rejected(answer)}.")
    if outcome.status == "out_of_bounds":
        said.append("Lower the load, loosen the slo, add brokers, or search other settings.")
    return said


def _why_rejected(answer: Answer) -> str:
    assert answer.finalist
    gain, trials = answer.outcome.gain, answer.confirming(answer.finalist)
    if faulty := sum(not each.sound for each in trials):
        return f"failed or fell behind in {faulty} of {fmt.count(len(trials), 'fresh trial')}"
    measured = f"measured {figure(answer).change(gain)}, but " if gain else ""
    is_clear = gain and gain.low > 0 and gain.share >= SMALLEST_DIFFERENCE
    if answer.outcome.status == "out_of_bounds" or (is_clear and any(each.strain for each in trials)):
        return f"{measured}was not shown to keep the bounds"
    said = f"{measured}was not shown to be better"
    if not gain or gain.high > ABOUT_THE_SAME:
        said += ". A larger budget, or longer trials, could tell"
    return said


def together(answer: Answer) -> str:
    """For the files: what the changes did, which cannot be divided among them."""
    if not answer.winner:
        return ""
    gain, whole = answer.outcome.gain, len(answer.outcome.changes) > 1
    said = [f"Of all the files in this folder: {headline(answer)}"]
    said += [f"That is {figure(answer).change(gain)}."] if gain and answer.outcome.status == "mended" else []
    said += ["They were confirmed only together, so apply them all."] * whole
    return " ".join(said)


def listed(changes: Changes) -> str:
    return ", ".join(f"{key}={recommend.shown(key, value)}" for key, value in changes.items())


def owner(key: str) -> str:
    """Who applies a change of this key."""
    if settings.is_cluster_side(key):
        return "rollout"
    return "topics" if settings.section(key) in TOPIC else "clients"


def change_rows(answer: Answer) -> list[tuple[str, ...]]:
    """Each key, its value before and after as a suite would have it typed, and who applies it."""
    return [
        (key, *(recommend.shown(key, each) for each in (answer.starts.get(key, "?"), value)), owner(key))
        for key, value in answer.outcome.changes.items()
    ]


def effort(answer: Answer) -> str:
    """Such as "60 trials (2 failed, 9 ended early) and 3 restarts, over 8 settings"."""
    failed = sum(trial.status == "failed" for _, trial in answer.tried)
    early = sum(seen.ended_early for seen, _ in answer.tried)
    cut = ", ".join(
        f"{count:,} {what}" for count, what in ((failed, "failed"), (early, "ended early")) if count
    )
    return (
        f"{fmt.count(len(answer.tried), 'trial')}{f' ({cut})' * bool(cut)} and "
        f"{fmt.count(len(answer.restarts), 'restart')}, over {fmt.count(len(answer.starts), 'setting')}"
    )


def limit(answer: Answer) -> str:
    measured = answer.recommended.measured
    return findings.limit_sentence(measured) if measured else ""


def problems(answer: Answer) -> list[findings.Finding]:
    """Of the run itself. That some settings fail is what a search is there to find."""
    lost = gaps.problem(answer.analysis, answer.gaps) if answer.run.status == "complete" else None
    return [*findings.problems(answer.analysis.only([])), *filter(None, [lost])]


def doubts(answer: Answer) -> list[str]:
    """What to know of the confirmed figures. `cautions.of_run` has what holds for the whole run."""
    whose: dict[str, list[str]] = {}
    said: dict[str, str] = {}
    for result in reversed(answer.standing):
        for label, sentence in _doubts(answer, result):
            names = whose.setdefault(label, [])
            names.append("your settings" if result is answer.start else "the winner")
            # The figures of the first only: the other's are on the page.
            said.setdefault(label, sentence)
    return [
        f"{fmt.listed(dict.fromkeys(names)).capitalize()}: {said[label]}" for label, names in whose.items()
    ]


def _doubts(answer: Answer, result: Result) -> Iterator[tuple[str, str]]:
    if not (measured := result.measured):
        if answer.finished and result.reason:
            yield result.point.id, fmt.sentence(result.reason)
        return
    for found in (each.cautions for each in (measured, *measured.workloads.values())):
        labels = {*cautions.gravest(found), *_DOUBTS} - {cautions.DRIFT_REMOVED}
        if answer.goal != "latency":
            labels.discard(cautions.NOISY_LATENCY)
        yield from ((it.label, str(it)) for it in found if it.label in labels)
    if measured.limit.name == "load_generator" and result is answer.recommended:
        yield (
            "load generator",
            "The load generator was the limit, so the brokers may do better, and changes to them could not "
            "show. Add producers or load hosts, and search again.",
        )
