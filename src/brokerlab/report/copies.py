"""Copies of the user's payload files and profiles, for what `recommend` writes to name in their place.

An absolute path works on one machine, and a relative one only until the folder is moved.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from brokerlab.errors import InputError
from brokerlab.inputs import document
from brokerlab.profile.load import load_profile
from brokerlab.results import payload_hashes
from brokerlab.results.model import Run


@dataclass
class Copies:
    run: Run
    as_yaml: Callable[[dict[str, Any]], str]
    files: dict[str, bytes] = field(default_factory=dict)
    missing: dict[str, str] = field(default_factory=dict)  # by the copy's name, why it could not be made
    _names: dict[str, str] = field(default_factory=dict)

    def portable(self, key: str, value: str) -> str:
        """A setting's value, or the name of a copy if it is one of the user's files."""
        if key not in ("payload_file", "profile") or not Path(value).is_absolute():
            return value
        if value not in self._names:
            # A name that is both beside a suite and where the user stands is refused, so it must be new.
            marks = (f"copy-{number}" if number > 1 else "copy" for number in count(1))
            names = (f"{mark}-of-{Path(value).name}" for mark in marks)
            name = self._names[value] = next(each for each in names if each not in self._names.values())
            try:
                self.files[name] = self._profile(value) if key == "profile" else self._payload(value)
            except InputError as error:
                self.missing[name] = str(error)
        return self._names[value]

    def _payload(self, path: str) -> bytes:
        content = payload_hashes.content(path, payload_hashes.record_sizes(self.run.suite).get(path))
        recorded = self.run.payload_hashes.get(path)
        if content is None or recorded not in (None, payload_hashes.digest(content)):
            raise InputError(f"{path} is gone, or has changed since the run.")
        return content

    def _profile(self, path: str) -> bytes:
        profile = load_profile(path)
        entries = {"name": profile.name} | document.read(profile.path).bare()
        if profile.parent and entries.get("extends", "stock") not in document.shipped_names("profile"):
            entries["extends"] = self.portable("profile", str(profile.parent.path))
        return self.as_yaml(entries).encode()
