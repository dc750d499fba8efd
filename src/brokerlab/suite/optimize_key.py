"""Reading a suite's `optimize`: the goal, the budget and the space."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import get_args

from brokerlab.errors import InputError
from brokerlab.inputs import units
from brokerlab.inputs.faults import FileFaults, gathering
from brokerlab.inputs.node import Node
from brokerlab.profile.jvm import UNSET
from brokerlab.profile.sections import SECTIONS as HOST_SECTIONS
from brokerlab.suite import defaults, fit, space_values, sweeps, tunable, twins
from brokerlab.suite.client_defaults import client_default
from brokerlab.suite.default_space import MOST_KEYS, default_space
from brokerlab.suite.estimate import trial_seconds
from brokerlab.suite.keys import flatten, split_key
from brokerlab.suite.model import Dimension, Goal, Optimize, Point, Suite
from brokerlab.suite.optimize_rules import FEWEST_TRIALS, default_goal, goal_faults
from brokerlab.suite.stages import stage_overrides
from brokerlab.suite.variants import Variants

_TRIALS = 60
_MOST_TRIALS = 1000
_LONGEST = 7 * 86400
_MOST_VALUES = 50
_BUDGET = "Give a number of trials, such as 60, or a time with its unit, such as 2h."


def read_optimize(node: Node, variants: Variants, faults: FileFaults) -> Optimize | None:
    """None if the base is at fault. What can be checked without it still is."""
    entries = (
        {}
        if node.says("true", "yes", "on")
        else faults.entries(node, ("goal", "budget", "space"), _misplaced)
    )
    goal: Goal | None = faults.attempt(entries["goal"].choice, get_args(Goal)) if "goal" in entries else None
    budget = faults.attempt(_read_budget, entries["budget"]) if "budget" in entries else None
    space = faults.attempt(_listed_space, entries["space"], variants, faults) if "space" in entries else None
    if not (start := _start(variants)):
        return None
    if goal or "goal" not in entries:
        for problem in goal_faults(goal or default_goal(start), start, variants.fitter.shape):
            faults.contradiction(entries.get("goal", node), problem)
    goal = goal or default_goal(start)
    if "space" not in entries and not (space := _default_space(goal, node, variants)) and not faults:
        faults.add(
            node.error(
                "the lab knows no setting to try with this driver and cluster. "
                "Use driver java, or list keys under `space`."
            )
        )
    trials, seconds = budget or (_TRIALS, None)
    found = Optimize(
        goal=goal, trials=trials, space=tuple(space or ()), is_default_space="space" not in entries
    )
    if seconds is not None:
        seconds = faults.attempt(_fitted_time, entries["budget"], seconds, found, variants)
    return found.model_copy(update={"seconds": seconds})


def _misplaced(key: str) -> str | None:
    return "unknown key here. The settings to change go under `space`." if "." in key else None


def _start(variants: Variants) -> Point | None:
    try:
        return variants.start
    except InputError:
        return None  # its faults are noted with the suite's points


def _read_budget(node: Node) -> tuple[int | None, float | None]:
    """Trials, or else seconds."""
    if not node.is_text or not re.match(r"[\d.]", node.word()):
        raise node.error(f"this is no budget. {_BUDGET}")
    counted = re.sub(r"(?i)\s*trials?$", "", node.word())
    if counted == node.word() and re.search(r"[A-Za-z]$", counted) and not re.search(r"\dk$", counted):
        if (seconds := node.number(units.seconds)) > _LONGEST:
            raise node.error(f"{node.word()!r} is too long. The most is 7d.")
        return None, seconds
    if ":" in counted:
        raise node.error(f"{counted!r} may be hours or minutes. {_BUDGET}")
    if (trials := node.holding(counted).whole(most=_MOST_TRIALS)) < FEWEST_TRIALS:
        raise node.error(
            f"it takes {FEWEST_TRIALS} trials or more to search, and then confirm what was found. {_BUDGET}"
        )
    return trials, None


def _fitted_time(node: Node, seconds: float, optimize: Optimize, variants: Variants) -> float:
    """A time budget, shrunk with the suite, though never below the fewest trials."""
    full, small = (
        trial_seconds(Suite(name="", points=[], base=base, optimize=optimize), variants.fitter.shape)
        for base in (variants.start, variants.fitted(variants.start))
    )
    if seconds < FEWEST_TRIALS * full:
        raise node.error(
            f"it takes {FEWEST_TRIALS} trials or more to search and confirm, and one takes about "
            f"{units.show_time(full)}. Give {math.ceil(FEWEST_TRIALS * full / 60)}min or more, "
            "or shorten the trials."
        )
    return max(seconds * variants.scale, FEWEST_TRIALS * small)


def _listed_space(node: Node, variants: Variants, faults: FileFaults) -> list[Dimension]:
    if not isinstance(node.value, dict) or not node.value:
        raise node.error(
            "expected keys with their values, as in `producer.linger.ms: 0..100`. "
            "For the lab's own choice, remove `space`."
        )
    listed = {key: each for key, each in flatten(node, faults).items() if not sweeps.only_groups(key, each)}
    found = []
    for key, values in listed.items():
        name, own = split_key(key)
        if name and own in listed and key not in variants.base:
            advice = f"Remove one of the two, or give {name} a value of its own in base."
            faults.add(values.error(f"{own} is in the space too, and is this workload's default. {advice}"))
        found.append(faults.attempt(_Key(key, values, variants).listed))
    if not listed and not faults:
        raise node.error("has no settings. List some, as in `producer.linger.ms: 0..100`.")
    # Shrinking can make all of a key's values one.
    space = [each for each in found if each and (len(each.values) > 1 or each.start is None)]
    if not faults:
        _check_any_runs(node, space, variants)
    return space


def _check_any_runs(node: Node, space: list[Dimension], variants: Variants) -> None:
    """The cluster's size may be only assumed so far, and then is no reason to refuse."""
    if not space:
        raise node.error(
            "on this cluster and at this scale, every value is the same as the start. Add others."
        )
    if "memory_bytes" not in variants.fitter.shape.model_fields_set or variants.point({}).skipped:
        return
    skipped = variants.skipped_values(space)
    if len(skipped) == sum(len(each.values) - (each.start is not None) for each in space):
        raise node.error(f"this cluster can run none of its values. {next(iter(skipped.values()))}")


def _default_space(goal: Goal, node: Node, variants: Variants) -> list[Dimension]:
    keys = default_space(goal, variants.start, variants.base, variants.fitter.shape)
    found = (
        _Key(key, replace(node, value=[node.holding(each) for each in values]), variants).usable()
        for key, values in keys
    )
    return list(islice(filter(None, found), MOST_KEYS))


@dataclass
class _Key:
    """One key of the space. Its values are read and checked by making the point that each would run as."""

    key: str
    node: Node
    variants: Variants

    def listed(self) -> Dimension | None:
        """For a key of the user's, whose every fault is raised. None if the base is at fault."""
        start = _start(self.variants)
        self._check_tunable(start)
        texts = self._texts()
        if not start:
            return None
        points = {}
        with gathering() as faults:
            for text in texts:
                with faults.collect():
                    points[text] = self.variants.checked({self.key: self.node.holding(text)})
        if why := next(filter(None, map(self._beyond_the_lab, points.values())), None):
            raise self.node.error(f"{why} Remove it from the space.")
        if len(texts) == 1 and self._starting_value() == texts[0] and not self._is_computed():
            raise self.node.error(
                f"its only value, {texts[0]}, is where the search starts. Add others, or remove the key."
            )
        return self._dimension(points)

    def usable(self) -> Dimension | None:
        """For a key of the lab's choice, with the values that can run beside the base."""
        points, runs = {}, not self.variants.point({}).skipped
        for text in self._texts():
            with suppress(InputError):
                point = self.variants.checked({self.key: self.node.holding(text)})
                if not (self._beyond_the_lab(point) or (runs and self.variants.fitted(point).skipped)):
                    points[text] = point
        found = self._dimension(points)
        return found if len(found.values) > 1 else None

    def _beyond_the_lab(self, point: Point) -> str | None:
        """What is the base's own fault is said of the base."""
        shape = self.variants.fitter.shape
        if shape.tuning_apply is False and tunable.section_of(self.key) in ("kernel", "disk"):
            return "tuning_apply is false, so the lab leaves the brokers' kernels and disks alone."
        why = fit.beyond_the_lab(point, shape)
        return None if why == fit.beyond_the_lab(self.variants.start, shape) else why

    def _check_tunable(self, start: Point | None) -> None:
        section = tunable.section_of(self.key)
        load = start.workloads.get(split_key(self.key)[0], start) if start else Point(mode="end_to_end")
        if section == "slo":
            raise self.node.error("a bound is what the search has to keep. Move it to base.")
        if section == "profile":
            raise self.node.error(
                "a profile is many settings. Put one in base, and list those to change here."
            )
        if not tunable.is_tunable(self.key, load.driver):
            fix = (
                "Use driver java." if tunable.is_tunable(self.key, "java") else "Give it one value, in base."
            )
            raise self.node.error(f"cannot be optimised. {tunable.why_not(self.key)} {fix}")
        if section == "consumer" and load.mode == "produce":
            raise self.node.error("nothing is consumed. Remove it, or set consumers in base.")

    def _is_computed(self) -> bool:
        return any(
            sweeps.is_computed(each, self.variants.reader.context.names) for each in self.node.one_or_more()
        )

    def _texts(self) -> list[str]:
        """Each value once, in the one spelling that it has in the space."""
        if any(isinstance(each.value, dict) for each in self.node.one_or_more()):
            raise self.node.error(
                "expected values or a range, as in [none, lz4] or 0..100. "
                "A value cannot bring others `with` it here: give each key its own values."
            )
        texts = []
        with gathering() as faults:
            names = self.variants.reader.context.names
            for value in sweeps.read_values(split_key(self.key)[1], self.node, names, faults, self._unroll):
                with faults.collect():
                    texts.append(self._read(value.node))
        if len(set(texts)) > _MOST_VALUES:
            raise self.node.error(f"has more than {_MOST_VALUES} values. Give a range, as in 0..100.")
        return list(dict.fromkeys(texts))

    def _read(self, node: Node) -> str:
        with gathering() as faults:
            shown = self.variants.draft({self.key: node}, faults).varied.get(self.key)
        return space_values.spelt(self.key, str(shown))

    def _unroll(self, node: Node) -> list[Node]:
        names = self.variants.reader.context.names
        if not (ends := sweeps.range_ends(node, names)):
            return [node]
        low, high = (space_values.amount(self._read(end)) for end in ends)
        if low is None or high is None or low.denominator != 1 or high.denominator != 1:
            raise node.error("a range is of whole numbers. List these values, as in [0.25, 0.5, 0.75].")
        one_unit = space_values.is_size(self.key) and re.fullmatch(r"\d+[. ]+(\d+) ?([A-Za-z]+)", node.word())
        if one_unit and 0 < low < int(one_unit[1]):
            raise node.error(f"give each end its unit: start at {low}{one_unit[2]}, or at {low}B.")
        if high < low and not sweeps.is_computed(node, names):
            raise node.error(f"a range goes upwards. Write {ends[1].word()}..{ends[0].word()}.")
        steps = space_values.round_steps(self.key, int(min(low, high)), int(max(low, high)))
        return [node.holding(str(each)) for each in steps]

    def _starting_value(self) -> str | None:
        """None if only the cluster can tell."""
        name, own = split_key(self.key)
        section, _, inner = own.partition(".")
        shape, start = self.variants.fitter.shape, self.variants.start
        chosen = self.variants.draft({}, FileFaults()).chosen(name)
        value = defaults.with_defaults(chosen, (), shape).get(section, getattr(Point(), section))
        value = value.get(inner) if inner else value
        if value is None and section not in (*HOST_SECTIONS, "topic"):
            value = client_default(own, start.workloads.get(name, start), shape.kafka_version) or UNSET
        return None if value is None else space_values.spelt(self.key, str(value))

    def _dimension(self, points: dict[str, Point]) -> Dimension:
        """Values that would run alike, such as heaps that shrink to one size, count once."""
        start, variants = self._starting_value(), self.variants
        by_settings = {twins.settings_of(variants.fitted(variants.start)): start} if start else {}
        for text, point in points.items():
            by_settings.setdefault(twins.settings_of(variants.fitted(point)), text)
        version = variants.fitter.shape.kafka_version
        own = stage_overrides(variants.start, version)
        restart = tunable.section_of(self.key) == "client_jvm" or any(
            stage_overrides(point, version) != own for point in points.values()
        )
        return space_values.dimension(self.key, by_settings.values(), restart, start)
