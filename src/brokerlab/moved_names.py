"""Keeps every released module, function and class importable from where it was released.

moved_names.tsv has a row for each: `old.module` or `old.module:name`, and where it is now. A package
whose modules have all left has no new place.
"""

import csv
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

with Path(__file__).with_suffix(".tsv").open(encoding="utf-8") as _file:
    MOVED = {row["old"]: row["new"] for row in csv.DictReader(_file, delimiter="\t")}

# By the module's current name: an old module is the same object as the one that replaced it.
_NAMES: dict[str, dict[str, str]] = {}
for _old, _new in MOVED.items():
    _module, _, _name = _old.partition(":")
    if _name:
        _NAMES.setdefault(MOVED.get(_module, _module), {})[_name] = _new


class _Alias(Loader):
    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MOVED[module.__name__])

    def get_code(self, name: str) -> Any:
        """For `python -m`, which the Terraform folder of a released lab uses."""
        spec: Any = find_spec(MOVED[name])
        return spec.loader.get_code(spec.name)


class _WithOldNames(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        def old_name(name: str) -> Any:
            if name not in _NAMES[self.name]:
                raise AttributeError(f"module {self.name!r} has no attribute {name!r}")
            return resolve_name(_NAMES[self.name][name])

        vars(module)["__getattr__"] = old_name
        super().exec_module(module)


class Finder:
    """An entry for `sys.meta_path`."""

    def find_spec(self, name: str, path: Sequence[str] | None, _: object = None, /) -> ModuleSpec | None:
        if name in MOVED:
            return ModuleSpec(name, _Alias()) if MOVED[name] else ModuleSpec(name, None, is_package=True)
        if name in _NAMES and (spec := PathFinder.find_spec(name, path)) and spec.origin:
            spec.loader = _WithOldNames(name, spec.origin)
            return spec
        return None
