"""What the host remembers of its tuning, so that any control machine can undo it."""

from __future__ import annotations

import json
from dataclasses import astuple, dataclass, field, fields
from pathlib import Path

from .. import linux
from ..linux import HostError
from .settings import Setting

FOLDER = Path("/var/lib/brokerlab-tuning")
FILE = FOLDER / "state.json"


@dataclass
class State:
    # The values from before the lab first changed them.
    originals: dict[Setting, str] = field(default_factory=dict)
    asked: dict[Setting, str] = field(default_factory=dict)
    # The most that a device took, where that was less than asked.
    capped: dict[Setting, str] = field(default_factory=dict)

    def goal(self, setting: Setting) -> str:
        return self.capped.get(setting, self.asked[setting])

    def text(self) -> str:
        """The content of the file, which is absent if that is empty."""
        if not self.originals:
            return ""
        parts = {part.name: sorted(getattr(self, part.name).items()) for part in fields(self)}
        rows = {name: [[*astuple(key), value] for key, value in items] for name, items in parts.items()}
        return json.dumps(rows, indent=1) + "\n"


def parse(text: str) -> State:
    try:
        rows = json.loads(text or "{}")
        return State(**{name: {Setting(*row[:3]): row[3] for row in part} for name, part in rows.items()})
    except (ValueError, TypeError, IndexError, AttributeError) as error:
        raise HostError(
            f"{FILE}, which holds this host's original settings, is damaged ({error}). Remove it and "
            "reboot with brokerlab-tuning.service disabled and zz-brokerlab.conf removed from sysctl.d."
        ) from None


def load() -> State:
    return parse(linux.read_or_empty(FILE))
