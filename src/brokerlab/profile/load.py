"""Reading a profile's file."""

from dataclasses import dataclass
from pathlib import Path

from brokerlab.errors import InputError
from brokerlab.inputs import document
from brokerlab.inputs.node import Node
from brokerlab.profile.sections import SECTIONS, Context, allowed_keys, read_section

_KEYS = ("name", "description", "extends", "allow_keys", *SECTIONS)
# Stands in for the host while a file is first checked, so that faults show before any host is asked.
_ANY_HOST = {"cores": 64, "memory": 256 << 30, "brokers": 3}


@dataclass(frozen=True)
class Profile:
    """A profile's values stay as typed until `resolve` knows the host."""

    name: str
    description: str
    path: Path
    sections: dict[str, Node]
    allowed: tuple[str, ...]
    parent: "Profile | None"  # None only for stock, on which all others rest


def load_profile(name_or_path: str | Path, beside: Path | None = None) -> Profile:
    """A shipped profile by name, or the user's by path, which may be relative to the folder `beside`."""
    return _load(document.locate(name_or_path, "profile", beside), ())


def _load(path: Path, children: tuple[Path, ...]) -> Profile:
    entries = document.read(path).mapping(_KEYS)
    allowed = allowed_keys(entries.get("allow_keys"))
    sections = {section: entries[section] for section in SECTIONS if section in entries}
    for section, node in sections.items():
        read_section(section, node, Context(_ANY_HOST, None, allowed))
    return Profile(
        name=entries["name"].text() if "name" in entries else path.stem,
        description=entries["description"].note() if "description" in entries else "",
        path=path,
        sections=sections,
        allowed=allowed,
        parent=_parent(entries.get("extends"), path, (*children, path.resolve())),
    )


def _parent(extends: Node | None, path: Path, children: tuple[Path, ...]) -> Profile | None:
    if extends is None:
        stock = document.locate("stock", "profile")
        return None if path.resolve() == stock.resolve() else _load(stock, children)
    name = extends.text()
    try:
        parent = document.locate(name, "profile", path.parent)
    except InputError as error:
        raise extends.error(str(error)) from None
    if parent.resolve() in children:
        raise extends.error(f"{name} leads back to this profile. Break the circle.")
    return _load(parent, children)
