"""public-names.txt lists what a release had: modules, functions with parameters, and classes with methods."""

import inspect
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import pytest

from brokerlab.moved_names import MOVED


def released():
    modules = {}
    for line in Path(__file__).with_name("format-1").joinpath("public-names.txt").read_text().splitlines():
        if line.startswith(" "):
            modules[next(reversed(modules))].append(line.strip())
        else:
            modules[line] = []
    return modules


RELEASED = released()


def faults(module):
    scope = {}
    exec(f"import {module}", scope)
    if "." in module:
        exec("from {} import {} as found".format(*module.rsplit(".", 1)), scope)
        assert scope["found"] is import_module(module)
    for line in RELEASED[module]:
        name, *members = line.replace("(", " ").rstrip(")").split()
        if (found := getattr(import_module(module), name, None)) is None:
            yield f"{name} is gone"
        elif "(" in line:
            keywords = {each.rstrip("="): None for each in members if each.endswith("=")}
            try:
                inspect.signature(found).bind(*members[: len(members) - len(keywords)], **keywords)
            except TypeError as error:
                yield f"{name}: {error}"
        else:
            yield from (f"{name}.{each} is gone" for each in members if not hasattr(found, each))


def test_every_released_function_and_class_is_found_where_it_was():
    assert {module: found for module in RELEASED if (found := list(faults(module)))} == {}


def test_every_row_leads_from_a_released_module_to_a_current_name():
    for old, new in MOVED.items():
        assert old.partition(":")[0] in RELEASED
        assert new not in MOVED
        assert new.partition(":")[0] not in MOVED
        assert not new or resolve_name(old) is resolve_name(new)


def test_a_name_that_never_was_is_still_an_error():
    with pytest.raises(ImportError, match="Nothing"):
        exec("from brokerlab.reach import Nothing")


def test_a_moved_module_still_runs_as_a_program():
    def run(module):
        done = subprocess.run([sys.executable, "-m", module], capture_output=True, text=True, input="")
        return done.returncode, done.stderr

    assert run("brokerlab.cloud.shield") == run("brokerlab.cloud.detached_terraform")
