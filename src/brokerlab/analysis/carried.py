"""The host settings that a recommended profile takes over from its suite, and those that it leaves out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from brokerlab import formatting as fmt
from brokerlab.analysis import naming, settings
from brokerlab.analysis.settings import UNSET, Settings
from brokerlab.kafka_keys import risk
from brokerlab.kafka_keys.risk import Risk
from brokerlab.suite.model import BASE, Point, Suite


@dataclass(frozen=True)
class Value:
    in_lab: str
    typed: str | None  # as the suite gave it, if that is not what the lab ran with
    sweep: str | None  # None for the suite's base


@dataclass
class Carried:
    values: dict[str, Value] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)  # by key, why
    cautions: list[str] = field(default_factory=list)


def typed(suite: Suite, point_id: str, key: str) -> str | None:
    return (suite.typed or {}).get(point_id, {}).get(key)


def carry(suite: Suite, winners: Sequence[Point], changed: Settings, decided: Mapping[str, str]) -> Carried:
    """The base's settings, under those with which `winners` were measured. The first winner's count most.

    `changed` has the recommended changes, and `decided` the sweep that settled each varied key.
    """
    base = _host_side(suite.base) if suite.base else {}
    values = {key: Value(value, typed(suite, BASE, key), None) for key, value in base.items()}
    found = Carried()
    for point in winners:
        own = _host_side(point)
        for key in settings.differing(base, own):
            value = own.get(key, UNSET)
            if key in point.varied:
                continue
            if key not in changed and key not in decided and not (key in values and values[key].sweep):
                values[key] = Value(value, typed(suite, point.id, key), point.sweep)
            elif value != changed.get(key, values[key].in_lab if key in values else UNSET):
                found.cautions.append(
                    f"The gain in the sweep {point.sweep} was measured with {key} at {_shown(key, value)}, "
                    f"which the profile does not take: the sweep {decided.get(key) or values[key].sweep} "
                    "decided that key."
                )
    for key, each in values.items():
        if key in changed:
            continue
        if why := _reason(key, each.in_lab, Risk.LOSES_DATA):
            source = f"The sweep {each.sweep} won with" if each.sweep else "The suite's base has"
            found.left_out[key] = f"{source} {each.typed or each.in_lab}. It can lose data: {why}."
        else:
            found.values[key] = each
    found.cautions = list(dict.fromkeys(found.cautions))
    return found


def risks(profile: Settings) -> Iterator[str]:
    """What to say of the settings that a rollout of the profile would change."""
    if keys := [key for key, value in profile.items() if _reason(key, value, Risk.LOSES_DATA)]:
        yield (
            f"The profile, or one that it extends, sets {fmt.listed(keys, len(keys))}. Where that can lose "
            "data, a rollout refuses it unless rollout_accept_risky names the key."
        )
    if keys := [key for key, value in profile.items() if _reason(key, value, Risk.REFUSES_CLIENTS)]:
        yield (
            f"Compare {fmt.listed(keys, len(keys))} with production's values in the rollout's plan: "
            "a value that suits the lab can refuse clients there."
        )


def frozen(suite: Suite, written: Settings) -> Iterator[str]:
    """What cannot be recovered from a run of an earlier release."""
    numbers = [key for key, value in written.items() if value.lstrip("-").isdigit()]
    if suite.typed is None and numbers:
        yield (
            f"This run is from an earlier release, which kept only numbers. If the suite gave "
            f"{fmt.listed(numbers, len(numbers))} as an expression, such as 2 * cores, or scaled it down, "
            "profile.yml has the lab's value. Copy it from the suite."
        )


def _host_side(point: Point) -> Settings:
    return {key: value for key, value in settings.flat(point).items() if settings.is_cluster_side(key)}


def _shown(key: str, value: str) -> str:
    return value.rpartition("/")[2] if key == "profile" else naming.setting(key, value)


def _reason(key: str, value: str, kind: Risk) -> str:
    """Empty unless setting this value has that risk, whatever production has now."""
    section, _, name = key.partition(".")
    if not name or value == UNSET or risk.of_change(section, name, None, value) is not kind:
        return ""
    return risk.reason(section, name, None, value)
