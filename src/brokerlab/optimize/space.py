"""Where a search starts from, and what its keys put at stake."""

from brokerlab import formatting as fmt
from brokerlab.analysis import durability, settings
from brokerlab.analysis.settings import UNSET
from brokerlab.analysis.starts import implied_value, starting_value
from brokerlab.errors import InputError
from brokerlab.kafka_keys import risk
from brokerlab.profile.load import load_profile
from brokerlab.profile.resolve import resolve_sections
from brokerlab.profile.sections import SECTIONS as HOST_SECTIONS
from brokerlab.results.model import Run
from brokerlab.suite import space_values
from brokerlab.suite.keys import split_key
from brokerlab.suite.model import Dimension, Optimize, Point
from brokerlab.suite.shape import Shape

# What is read back of these is all that is in force, of which a suite's value is only a part.
_PARTS = ("jvm.flags", "disk.mount_options")


def with_starts(run: Run) -> list[Dimension]:
    """The suite's space, each key with its `start`. A start of `unset` stands for leaving the key alone."""
    optimize, base = run.suite.optimize, run.suite.base
    assert optimize
    assert base
    found = []
    for each in optimize.space:
        if each.start is not None:
            found.append(each)
            continue
        start = _in_force(run, base, each.key)
        if not optimize.is_default_space or _can_be_set(run, each.key, start):
            found.append(space_values.dimension(each.key, each.values, each.restart, start or UNSET))
    if not (space := [each for each in found if len(each.values) > 1]):
        raise InputError(
            f"lab_suite: every value in the space of {run.suite.name} is in force already. Add others."
        )
    return space


def _can_be_set(run: Run, key: str, in_force: str | None) -> bool:
    """A setting of the kernel's that has no value does not exist, as on a disk with no queue."""
    brokers = run.cluster.group("kafka_broker") if run.cluster else []
    is_there = in_force is not None and all(host.tunable for host in brokers)
    return is_there or settings.section(key) not in ("kernel", "disk")


def _in_force(run: Run, base: Point, key: str) -> str | None:
    own = settings.flat(base)
    if key in _PARTS and key not in own:
        return None
    if base.profile:
        # The cluster was asked under the lab's profile, which the base's replaces.
        host = Shape.model_validate(run.shape or {}).host(base.kafka_version)
        replaced, instead = (
            {
                f"{section}.{name}": value
                for section, values in resolve_sections(load_profile(profile), host).items()
                for name, value in values.items()
            }
            for profile in (run.profile or "stock", base.profile)
        )
        own = dict.fromkeys(replaced, UNSET) | instead | own
    value = starting_value(run, own, key, base) or implied_value(run, own, key)
    # Where a host's disks differ, each one's value is listed.
    return None if value and key.startswith("disk.") and "; " in value else value


def risks(optimize: Optimize) -> dict[str, str]:
    """By key, what a change of it can do in production. Safe keys are left out."""
    found = {}
    for each in optimize.space:
        section, _, name = split_key(each.key)[1].partition(".")
        if section in (*HOST_SECTIONS, "topic") and risk.of_key(section, name) is not risk.Risk.SAFE:
            found[each.key] = str(risk.of_key(section, name))
        elif durability.at_stake({each.key: each.values[0]}, {}):
            found[each.key] = str(risk.Risk.LOSES_DATA)
    return found


def risk_warnings(optimize: Optimize) -> list[str]:
    """A sentence for each kind of risk in the space."""
    by_key = risks(optimize)
    kinds = {kind: [key for key in by_key if by_key[key] == kind] for kind in by_key.values()}
    return [f"Risky: a change of {fmt.listed(keys, len(keys))} {kind}." for kind, keys in kinds.items()]
