"""Turning the inventory's connection settings into a way to run programs from outside Ansible."""

import sys
from typing import Any

from ansible.template import Templar

from brokerlab.errors import InputError


def ssh_prefix(connection: Any, host: str) -> tuple[str, ...]:
    """The prefix of a Connection for the host that `connection` is set up for."""
    if connection.transport == "local":
        return ()
    if connection.transport != "ssh" or connection.get_option("password"):
        raise InputError(
            f"{host}: the agent is reached by OpenSSH with a key or an SSH agent. "
            "Use ansible_connection=ssh (or local), without ansible_password."
        )
    # Ansible's own command line carries the inventory's user, key, port and jump host exactly.
    program, *options = (
        part.decode() for part in connection._build_command(connection.get_option("ssh_executable"), "ssh")
    )
    # ssh takes the first value given. The link has its own connection, which ends with it and
    # notices a host that has gone.
    first = ("ControlPath=none", "BatchMode=yes", "ServerAliveInterval=10", "ServerAliveCountMax=6")
    quiet = [option for option in options if option.strip("v") != "-"]
    return (program, "-T", *(f"-o{option}" for option in first), *quiet, connection.get_option("host"))


def python_on_host(connection: Any, templar: Templar, task_vars: dict[str, Any]) -> str:
    """The Python that Ansible uses on the task's host."""
    if connection.transport == "local":
        return sys.executable
    chosen = str(templar.template(task_vars.get("ansible_python_interpreter", "auto")))
    discovered = task_vars["ansible_facts"].get("discovered_interpreter_python", "python3")
    return str(discovered) if chosen.startswith("auto") else chosen
