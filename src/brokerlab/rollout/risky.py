"""The class of a planned change, forwards and backwards, and whether the user has accepted it."""

from collections.abc import Collection, Iterable

from brokerlab.inputs.nearest import suggestion
from brokerlab.kafka_keys import risk
from brokerlab.kafka_keys.risk import Risk
from brokerlab.profile import jvm as profile_jvm
from brokerlab.profile.sections import SECTIONS
from brokerlab.rollout.model import Change

_IN_PROFILES = {"MaxHeapSize": "heap", "InitialHeapSize": "initial_heap"}


def key_of(change: Change) -> str:
    """As a profile has it. A plan names a disk's setting with its device or mount point."""
    if change.section == "disk":
        name = change.key.partition(" of ")[0]
        return name if name in risk.keys("disk") else "mount_options"
    return _IN_PROFILES.get(change.key, change.key)


def of(change: Change, back: bool = False) -> Risk:
    return risk.of_change(*_asked(change, back))


def reason(change: Change, back: bool = False) -> str:
    return risk.reason(*_asked(change, back))


def label(change: Change, back: bool = False) -> str:
    """For the plan's table."""
    known = risk.is_known(change.section, key_of(change), change.after)
    return of(change, back).value if known or change.before == change.after else "unknown"


def is_accepted(change: Change, accepted: Collection[str]) -> bool:
    names = {change.key, key_of(change)}
    return any(name in accepted or f"{change.section}.{name}" in accepted for name in names)


def how_to_accept(key: str) -> str:
    return f"add {key} to rollout_accept_risky"


def strangers(accepted: Iterable[str], named: Iterable[str] = ()) -> list[str]:
    """A sentence for each entry of rollout_accept_risky that is no key. `named` are the profile's own."""
    known = {*named, *_IN_PROFILES.values(), "mount_options"}
    known.update(key for section in SECTIONS for key in risk.keys(section))

    def is_key(entry: str) -> bool:
        forms = {entry, *(entry.removeprefix(f"{section}.") for section in SECTIONS)}
        return any(risk.plain_key(form) in known or form in profile_jvm.options() for form in forms)

    return [
        f"rollout_accept_risky has {entry}, which is not a key. {suggestion(entry, sorted(known))}".strip()
        for entry in accepted
        if not is_key(entry)
    ]


def _asked(change: Change, back: bool) -> tuple[str, str, str | None, str | None]:
    old, new = (change.after, change.before) if back else (change.before, change.after)
    return change.section, key_of(change), old, new
