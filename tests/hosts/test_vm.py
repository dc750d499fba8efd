"""Tuning on a kernel of its own, across a reboot."""

import os
import subprocess

import pytest

from brokerlab.paths import shipped
from tests.support.vm import need_vm
from tests.support.vm.machine import Machine

pytestmark = [pytest.mark.hosts, pytest.mark.slow]


def test_throughput_survives_a_reboot_and_is_restored(tmp_path):
    need_vm()
    env = {**os.environ, "MOLECULE_EPHEMERAL_DIRECTORY": str(tmp_path)}
    try:
        argv = ["molecule", "test", "--scenario-name", "vm"]
        subprocess.run(argv, cwd=shipped(), env=env, stdin=subprocess.DEVNULL, timeout=3600, check=True)
    finally:
        Machine(tmp_path / "vm").remove()
