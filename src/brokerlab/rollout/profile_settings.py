"""The settings that a profile itself names."""

import dataclasses
import hashlib
from collections.abc import Iterator

from brokerlab.errors import InputError
from brokerlab.profile.load import Profile, load_profile


def load(name_or_path: str) -> Profile:
    """The profile without `stock` under it, whose heap and flags nobody has asked production to take."""
    profile = _without_stock(load_profile(name_or_path))
    if profile is None:
        raise InputError("Name the profile to roll out, as in -e lab_profile=tuned.yml. It cannot be stock.")
    return profile


def digest(profile: Profile) -> str:
    """The same wherever its files are kept, and whatever their line endings."""
    texts = (layer.path.read_bytes().replace(b"\r\n", b"\n") for layer in _layers(profile))
    return hashlib.sha256(b"\0".join(texts)).hexdigest()[:16]


def named_keys(profile: Profile) -> set[str]:
    return {key for layer in _layers(profile) for node in layer.sections.values() for key in node.mapping()}


def _without_stock(profile: Profile) -> Profile | None:
    return dataclasses.replace(profile, parent=_without_stock(profile.parent)) if profile.parent else None


def _layers(profile: Profile | None) -> Iterator[Profile]:
    while profile:
        yield profile
        profile = profile.parent
