"""Skipping a test that lacks something, except in CI."""

import os
import shutil

import pytest


def need(condition, reason):
    if condition:
        return
    if os.environ.get("CI") == "true":
        pytest.fail(f"CI must run this test, and it {reason}")
    pytest.skip(reason)


def need_programs(*names):
    missing = [name for name in names if not shutil.which(name)]
    need(not missing, f"needs {', '.join(missing)} on the PATH")


def need_root():
    need(os.geteuid() == 0, "needs root")
