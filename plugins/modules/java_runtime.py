"""Finds a Java that can run Kafka, installs the distribution's if there is none, and tries flags on it."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..module_utils.cluster_host import HostError, run, serve

ARGUMENTS = {
    "home": {"type": "str", "default": ""},
    "install": {"type": "bool", "required": True},
    # By package manager, in order of preference.
    "packages": {"type": "dict", "required": True},
    "lock_timeout": {"type": "float", "required": True},
    "flag_sets": {"type": "list", "elements": "list", "default": []},
}

_OLDEST = 17
_JVM_DIR = Path("/usr/lib/jvm")
_LOCKED = re.compile(
    r"Could not get lock|Unable to (lock|acquire)|Failed to obtain the transaction lock", re.I
)
# These would take the running broker's ports, files or memory.
_NOT_TRIED = ("-javaagent", "-agentlib", "-agentpath", "-Dcom.sun.management", "-XX:+AlwaysPreTouch")


def _is_suitable(java: Path) -> bool:
    try:
        match = re.search(r'version "(\d+)', run([str(java), "-Xmx32m", "-version"]))
    except (HostError, OSError):
        return False
    return match is not None and int(match[1]) >= _OLDEST


def find() -> Path | None:
    """Links are not followed, and short names come first: they outlive a package's updates."""
    on_path = [Path(found)] if (found := shutil.which("java")) else []
    installed = sorted(_JVM_DIR.glob("*/bin/java"), key=lambda path: (len(str(path)), path))
    return next(filter(_is_suitable, [*on_path, *installed]), None)


def _when_unlocked(argv: Sequence[str], deadline: float) -> subprocess.CompletedProcess[str]:
    environment = {
        **os.environ,
        "DEBIAN_FRONTEND": "noninteractive",
        "LC_ALL": "C",
        "NEEDRESTART_SUSPEND": "1",
    }
    while True:
        done = subprocess.run(
            argv, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
        )
        if not done.returncode or not _LOCKED.search(done.stderr):
            return done
        if time.monotonic() > deadline:
            raise HostError(f"The package manager stayed locked (java_lock_timeout): {done.stderr.strip()}")
        time.sleep(1)


def install(packages: dict[str, list[str]], lock_timeout: float) -> None:
    manager = next((name for name in packages if shutil.which(name)), None)
    if not manager:
        raise HostError(
            f"This host has none of {', '.join(packages)}. Install Java {_OLDEST} or later on it."
        )
    # On a first boot, cloud-init rewrites the package sources and may be installing updates.
    if shutil.which("cloud-init"):
        with contextlib.suppress(subprocess.TimeoutExpired):
            subprocess.run(["cloud-init", "status", "--wait"], capture_output=True, timeout=lock_timeout)
    deadline = time.monotonic() + lock_timeout
    options, faults = [], []
    if manager == "apt-get":
        options = ["--no-install-recommends"]
        faults.append(_when_unlocked([manager, "-q", "update"], deadline).stderr.strip())
    for package in packages[manager]:
        done = _when_unlocked([manager, "-q", "-y", "install", *options, package], deadline)
        if not done.returncode:
            return
        faults.append(f"{package}: {done.stderr.strip()[-500:]}")
    raise HostError(
        "\n".join(["Could not install Java. Install it yourself, or set java_packages.", *faults])
    )


def try_flags(java: Path, flags: Sequence[str]) -> None:
    # From a scratch folder, or the GC log's relative path would be written somewhere that matters.
    with tempfile.TemporaryDirectory() as scratch:
        try:
            run(
                [str(java), *(flag for flag in flags if not flag.startswith(_NOT_TRIED)), "-version"],
                cwd=scratch,
            )
        except HostError as error:
            raise HostError(
                f"Java refuses the JVM flags, so no node was stopped. Correct the profile's jvm section or "
                f"kafka_jvm_flags.\n{error}\nThe flags were: {' '.join(flags)}"
            ) from None


def provide(params: dict[str, Any], check: bool) -> dict[str, Any]:
    java = Path(params["home"], "bin", "java") if params["home"] else find()
    if java and params["home"] and not _is_suitable(java):
        raise HostError(
            f"java_home is {params['home']}, which holds no Java {_OLDEST} or later on this host."
        )
    changed = java is None
    if changed and params["install"]:
        if check:
            return {"changed": True, "java": "/usr/bin/java"}
        install(params["packages"], params["lock_timeout"])
        java = find()
    if java is None:
        raise HostError(f"This host has no Java {_OLDEST} or later. Install one, or set java_home.")
    for flags in params["flag_sets"]:
        try_flags(java, flags)
    return {"changed": changed, "java": str(java)}


if __name__ == "__main__":
    serve(ARGUMENTS, provide)
