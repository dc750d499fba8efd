import subprocess
import sys
from pathlib import Path

import pytest

from scripts import make_venv
from tests.support.shell import write_script


def python_without(tmp_path, *modules):
    """A Python that lacks ensurepip or pip, as Debian's does without python3-venv or python3-pip."""
    refusals = {"ensurepip": '"-m venv "[!-]*) exit 1;;', "pip": '"-m pip "*) exit 1;;'}
    cases = " ".join(refusals[name] for name in modules)
    return str(write_script(tmp_path / "python3", f'case "$*" in {cases} esac\nexec "{sys.executable}" "$@"'))


def test_without_ensurepip_it_works_anyway(tmp_path, monkeypatch):
    program = python_without(tmp_path, "ensurepip")
    monkeypatch.setattr(make_venv, "find_python", lambda: program)
    make_venv.make(tmp_path / "my venv")
    assert b"my venv" in subprocess.check_output([tmp_path / "my venv/bin/python", "-m", "pip", "--version"])


def test_without_pip_too_it_names_the_package(tmp_path, monkeypatch):
    program = python_without(tmp_path, "ensurepip", "pip")
    monkeypatch.setattr(make_venv, "find_python", lambda: program)
    with pytest.raises(SystemExit, match="apt-get install python3-venv"):
        make_venv.make(tmp_path / "venv")


def test_a_python_that_is_too_old_is_named(monkeypatch):
    monkeypatch.setattr(make_venv, "OLDEST", (3, 99))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent))
    with pytest.raises(SystemExit, match=r"needs Python 3\.11 or newer"):
        make_venv.find_python()
