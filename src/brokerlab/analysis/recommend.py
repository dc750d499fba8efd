"""Which settings a run's sweeps justify changing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Literal

from brokerlab import formatting as fmt
from brokerlab.analysis import (
    candidates,
    carried,
    cautions,
    durability,
    findings,
    loads,
    naming,
    settings,
    stats,
)
from brokerlab.analysis.candidates import Candidate, Group
from brokerlab.analysis.results import Analysis, Measured
from brokerlab.analysis.settings import UNSET, Settings
from brokerlab.analysis.starts import AS_GOOD_AS_SAME, distance, starting_value
from brokerlab.analysis.stats import Change
from brokerlab.analysis.sweeps import Metric, Sweep, choices, whose_slo, work
from brokerlab.errors import InputError
from brokerlab.profile.load import Profile, load_profile
from brokerlab.results.model import Run
from brokerlab.suite.model import Point
from brokerlab.suite.tunable import is_tunable, why_not

Goal = Literal["throughput", "latency"]
DURABILITY_NOTE = "This changes how safe the records are."


@dataclass(frozen=True)
class Advice:
    key: str
    start: str  # the suite's own value, which may not have been measured
    before: str  # what the gain is over
    after: str
    metric: Metric | Literal["cpu"]
    gain: (
        Change | None
    )  # None if the start had no figure to gain on, or if only the changes together have one
    sweep: str
    driver: str
    note: str
    typed: str | None = None  # what a profile says for `after`, such as 2 * cores, if that differs
    workload: str = ""  # of a mix, the one whose figure gained


@dataclass
class Recommendation:
    goal: Goal | Literal["cpu"]
    changes: list[Advice] = field(default_factory=list)
    left_alone: dict[str, str] = field(default_factory=dict)  # by key, why
    # By mode and driver, or a mix's workloads, the point from which the first such change was measured.
    starts: dict[tuple[str, str], Measured] = field(default_factory=dict)
    cautions: list[str] = field(default_factory=list)
    # Where an slo or a set rate is still missed after the changes, or may be.
    bounds: list[str] = field(default_factory=list)
    # The profile's host settings besides the changes, and why it lacks those that can lose data.
    kept: dict[str, carried.Value] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    # For changes that were measured only together, a sentence on their gain.
    together: str = ""


@dataclass(frozen=True)
class _Choice:
    """A group of points, and the one of them that stands for the user's present settings."""

    group: Group
    wanted: dict[str, str | None]  # each varied key's starting value
    start: Candidate

    def lacks(self, key: str) -> str | None:
        """What is wrong with a key's starting value, if `start` does not have it."""
        wanted = self.wanted.get(key)
        if key not in self.wanted or distance(self.start.settings.get(key, UNSET), wanted) <= AS_GOOD_AS_SAME:
            return None
        if wanted is None:
            return "is not known"
        tried = [each for each in self.group.unmeasured if settings.flat(each.point).get(key) == wanted]
        what = f"has no figure ({tried[0].status.replace('_', ' ')})" if tried else "was not measured"
        return f"({shown(key, wanted)}) {what}"

    def forbids(self, proposed: Settings) -> bool:
        """Did the proposed values stand worse against this sweep's bound than they need to?"""
        values = {key: proposed.get(key, self.start.settings.get(key, UNSET)) for key in self.wanted}
        others = self.group.candidates
        tried = next(
            (e for e in others if all(e.settings.get(k, UNSET) == v for k, v in values.items())), None
        )
        if not tried or tried is self.start:
            return False

        def worse(name: str, status: str) -> bool:
            if status == "missed":
                return any(each.statuses.get(name) != "missed" for each in others)
            # At full speed a bound is nearly always unsure, which says nothing against a value.
            paced = tried.point.workloads.get(name, tried.point).rate != "max"
            return status == "unsure" and self.start.statuses.get(name) == "met" and paced

        return any(worse(name, status) for name, status in tried.statuses.items())


def recommend(analysis: Analysis, sweeps: Sequence[Sweep], goal: Goal | None, trade: bool) -> Recommendation:
    """With `trade`, settings that bear on durability may change too."""
    run = analysis.run
    base = settings.flat(run.suite.base) if run.suite.base else {}
    every = [_choice(run, base, group) for group in candidates.groups(sweeps)]
    if goal is None:
        metrics = {each.group.metric for each in every if len(each.group.candidates) > 1}
        goal = "latency" if metrics == {"p99"} else "throughput"
    found = Recommendation(goal, cautions=cautions.of_run(run))
    if above := findings.marked(analysis, cautions.ABOVE_SUSTAINED):
        found.cautions.append(
            f"{fmt.count(len(above), 'point')} ran above a sustained limit, and each is judged on the "
            f"rate that it could keep. {above[0]}"
        )
    # Where several sweeps vary a key, the one whose work is most like the suite's base decides.
    every.sort(
        key=lambda each: (
            sum(base.get(key) != naming.plain(value) for key, value in work(each.start.point).items()),
            not each.start.must_move,
        )
    )
    bounded = [each for each in every if any(it.status != "met" for it in each.group.candidates)]
    decided: dict[str, str] = {}
    picks = []
    for choice in every:
        # A missed rate or bound comes before either goal.
        asked = choice.start.must_move or (choice.group.metric == "p99") == (goal == "latency")
        contested = asked and len(choice.group.candidates) > 1
        picks.append(_judge(run, choice, bounded, trade, decided, found) if contested else None)
    for choice, pick in zip(every, picks, strict=True):
        found.bounds += _outcome(choice, pick, found.changes)
    changed = {advice.key for advice in found.changes}
    for sweep in sweeps:
        for key in candidates.varied_keys([each.point for each in sweep.results]):
            why = f"It has no two error-free points that measured {goal}."
            found.left_alone.setdefault(key, why if is_tunable(key, "java") else _not_tunable(key))
    found.left_alone = {key: why for key, why in found.left_alone.items() if key not in changed}
    carry(run, [pick.point for pick in picks if pick], decided, found)
    return found


def carry(run: Run, winners: Sequence[Point], decided: dict[str, str], found: Recommendation) -> None:
    """Fill in what the profile holds besides the changes."""
    changed = {each.key: each.after for each in found.changes if settings.is_cluster_side(each.key)}
    taken = carried.carry(run.suite, winners, changed, decided)
    found.kept, found.left_out = taken.values, taken.left_out
    written = {key: each.in_lab for key, each in found.kept.items()} | changed
    parent = written.pop("profile", UNSET)
    try:
        profile = load_profile(starting_profile(run) if parent == UNSET else parent)
        inherited = _profile_settings(profile, with_stock=False)
    except InputError:
        inherited = {}  # copying it fails too, and says so
    found.cautions += [
        *taken.cautions,
        *carried.frozen(run.suite, written),
        *carried.risks(inherited | written),
    ]


def starting_profile(run: Run) -> str:
    return run.profile or (run.cluster and run.cluster.profile) or "stock"


def _choice(run: Run, base: Settings, group: Group) -> _Choice:
    point = group.candidates[0].point
    wanted = {key: starting_value(run, base, key, point) for key in group.keys}
    start = min(
        group.candidates,
        key=lambda each: sum(distance(each.settings.get(key, UNSET), it) for key, it in wanted.items()),
    )
    return _Choice(group, wanted, start)


def _not_tunable(key: str) -> str:
    return why_not(key) + " The report compares the versions." * (key in settings.VERSIONS)


def driver_of(point: Point, key: str) -> str:
    return point.workloads.get(naming.split(key)[0], point).driver


def _judge(
    run: Run,
    choice: _Choice,
    bounded: Sequence[_Choice],
    trade: bool,
    decided: dict[str, str],
    found: Recommendation,
) -> Candidate | None:
    start, group = choice.start, choice.group
    reasons: dict[str, str] = {}
    so_far = {advice.key: advice.after for advice in found.changes}
    allowed, passed_over = [], {}
    for each in group.candidates:
        if each is start or not _may_move(start, each, trade, decided, reasons):
            continue
        move = {
            key: each.settings.get(key, UNSET) for key in settings.differing(start.settings, each.settings)
        }
        against = (it for it in bounded if it is not choice and it.wanted.keys() & move.keys())
        if other := next((it for it in against if it.forbids(so_far | move)), None):
            passed_over[id(each)] = f"was not shown to meet the slo in the sweep {other.group.sweep}"
        elif each.eligible and (harm := candidates.harm(start, each)):
            passed_over[id(each)] = harm
        elif each.eligible:
            allowed.append(each)
            if each.status == "unsure":
                passed_over[id(each)] = "the run cannot tell whether it meets the slo"
        else:
            passed_over[id(each)] = _fault(each)
    pick = candidates.pick(start, allowed, group.metric)
    rivals = [each for each in group.candidates if id(each) in passed_over and each is not pick]
    tempting = candidates.best(start, candidates.beating(pick or start, rivals, group.metric), group.metric)
    aside = f"{_values(tempting)} did better, but {passed_over[id(tempting)]}." if tempting else ""
    for key in {**choice.wanted, **reasons}:
        found.left_alone.setdefault(key, reasons.get(key) or _why_stay(choice, key, pick, aside))
    changes = list(_changes(run, choice, pick, aside)) if pick else []
    if pick and (measured := start.result.measured or pick.result.measured):
        found.changes += changes
        names = "-".join(start.point.workloads)
        found.starts.setdefault(("mix", names) if names else (start.point.mode, start.point.driver), measured)
    # A sweep in which every value missed has shown nothing for or against any of them.
    if pick or not start.must_move:
        for key in {*choice.wanted, *(advice.key for advice in changes)} - reasons.keys():
            decided.setdefault(key, group.sweep)
    return pick


def _values(candidate: Candidate) -> str:
    """Files by their names alone: these words are written into files too."""
    varied = choices(candidate.point)
    return naming.settings({key: shown(key, naming.plain(value)) for key, value in varied.items()})


def shown(key: str, value: str) -> str:
    return PurePath(value).name if key == "profile" else value


def _fault(candidate: Candidate) -> str:
    if candidate.short:
        return f"missed its set rate in {candidate.short} of {fmt.count(candidate.repeats, 'repeat')}"
    return (
        f"missed {whose_slo(candidate.verdict, 'the slo')}"
        if candidate.status == "missed"
        else "had errors or failed trials"
    )


def _why_stay(choice: _Choice, key: str, pick: Candidate | None, aside: str) -> str:
    start = choice.start
    before = naming.setting(key, start.settings.get(key, UNSET))
    if start.must_move and not pick:
        why = f"{before} {_fault(start)}, and no value that it may take was shown to mend that."
    elif start.repeats < 2 and not pick:
        return "One repeat cannot tell a gain from noise."
    elif aside:
        why = aside
    else:
        why = f"No value beat {before} by more than the noise."
        why += f" It {_fault(start)}." * (not start.eligible and not pick)
    if choice.wanted[key] and (lack := choice.lacks(key)):
        why += f" The starting value {lack}{': add it to the sweep' * lack.endswith('measured')}."
    return why


def _outcome(choice: _Choice, pick: Candidate | None, changes: Sequence[Advice]) -> list[str]:
    """What to say if the settings that are left do not meet their bound, or may not."""
    final, others = pick or choice.start, choice.group.candidates
    name = naming.name(final.point)
    if final.status == "unsure":
        said = f"The run cannot tell whether {name} meets its slo. {final.verdict}"
    elif final.status == "missed":
        said = f"{name} misses its slo. {final.verdict}"
    elif final.misses_rate:
        said = f"{name} {_fault(final)}."
    elif loads.has_set_rate(final.point) and choice.wanted and not choice.group.holdable:
        rate = "rate of every workload" if final.point.workloads else naming.setting("rate", final.point.rate)
        return [f"{choice.group.sweep}: no value held the set {rate}."]
    else:
        return []
    if later := [each.key for each in changes if final.settings.get(each.key, UNSET) != each.after]:
        return [f"{said} That is without the change to {fmt.listed(later)} below."]
    if good := [_values(each) for each in others if each.eligible and each.status == "met"]:
        return [f"{said} {fmt.listed(good)} would do, but is not taken: see what is left alone."]
    if final.status == "unsure":
        return [said]
    if unsure := [_values(each) for each in others if each.eligible]:
        return [f"{said} The run cannot tell whether {fmt.listed(unsure)} would meet it."]
    return [f"{said} Nothing that this sweep measured meets it: try other values, or a lower rate."]


def _changes(run: Run, choice: _Choice, pick: Candidate, aside: str) -> Iterator[Advice]:
    start, group = choice.start, choice.group
    moved = settings.differing(start.settings, pick.settings)
    # Behind a missed rate, latency grows with the trial's length and is no base for a gain.
    metric: Metric = "rate" if start.misses_rate else group.metric
    for key in moved:
        before, notes = start.settings.get(key, UNSET), []
        if start.must_move:
            mended = "meets the slo" if pick.verdict and pick.status == "met" else "holds the rate"
            sure = start.misses_rate or pick.status == "met"
            notes.append(f"{_values(start)} {_fault(start)}{f', and this {mended}' * sure}.")
        if pick.status == "unsure":
            notes.append("The run cannot tell whether this meets the slo.")
        notes += [aside] * bool(aside)
        # A value's own gain is over the point that is the pick in all but that value.
        undone = pick.settings | {key: before}
        near = next(
            (each for each in group.candidates if not settings.differing(each.settings, undone)), None
        )
        if len(moved) > 1 and (not near or start.must_move):
            near = None
            notes.append(f"Measured together with {fmt.listed(other for other in moved if other != key)}.")
        if lack := choice.lacks(key):
            notes.append(
                f"The starting value {lack}, so the gain is over {naming.setting(key, shown(key, before))}."
            )
        if key in at_stake(start.settings, pick.settings):
            notes.append(DURABILITY_NOTE)
        if any(it.result.measured and it.result.measured.sustained_share < 1 for it in (near or start, pick)):
            lasts = (
                "so the gain may not last" if metric == "p99" else "so the gain is worked out for that limit"
            )
            notes.append(f"Measured above a sustained limit, {lasts}.")
        over, figure = (near or start).figure(metric), pick.figure(metric)
        yield Advice(
            key=key,
            start=choice.wanted.get(key) or before,
            before=before,
            after=pick.settings.get(key, UNSET),
            metric=metric,
            gain=stats.change(over, figure) if over and figure else None,
            sweep=group.sweep,
            driver=driver_of(pick.point, key),
            note=" ".join(notes),
            typed=carried.typed(run.suite, pick.point.id, key),
            workload=pick.workload,
        )


def _may_move(
    start: Candidate, to: Candidate, trade: bool, decided: dict[str, str], reasons: dict[str, str]
) -> bool:
    """Notes in `reasons` why each key that may not move may not."""
    keys = settings.differing(start.settings, to.settings)
    refused = {key: f"The sweep {decided[key]} decided it." for key in keys if key in decided}
    refused |= {key: _not_tunable(key) for key in keys if not is_tunable(key, driver_of(start.point, key))}
    if not trade:
        why = "It bears on durability. Give --trade-durability to let it change."
        refused |= dict.fromkeys(at_stake(start.settings, to.settings), why)
    reasons |= refused
    return not refused


def at_stake(first: Settings, second: Settings) -> list[str]:
    keys = durability.at_stake(first, second)
    names = first.get("profile"), second.get("profile")
    if names[0] != names[1]:
        try:
            if durability.at_stake(*(_profile_settings(load_profile(name or "stock")) for name in names)):
                keys.append("profile")
        except InputError:
            keys.append("profile")  # what it holds can no longer be read
    return keys


def _profile_settings(profile: Profile, with_stock: bool = True) -> Settings:
    if not profile.parent and not with_stock:
        return {}
    own = {
        f"{section}.{key}": str(value.value)
        for section, node in profile.sections.items()
        for key, value in node.mapping().items()
    }
    return (_profile_settings(profile.parent, with_stock) if profile.parent else {}) | own
