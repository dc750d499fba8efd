"""A JDK for the control machine: the user's own if it will do, else one from conda-forge."""

import functools
import os
import re
import shutil
from pathlib import Path

from brokerlab.tools import conda
from brokerlab.tools.program import capture

OLDEST = 17  # what Kafka 4's brokers need


@functools.cache
def java_home() -> Path:
    """The home of a JDK that can run Kafka and compile the agent."""
    candidates = [Path(home)] if (home := os.environ.get("JAVA_HOME")) else []
    if found := shutil.which("java"):
        candidates.append(_home_of(found))
    for candidate in candidates:
        if _is_suitable(candidate):
            return candidate
    return conda.install("openjdk", ["openjdk=21"]) / "lib" / "jvm"


def java() -> Path:
    """That JDK's `java`."""
    return java_home() / "bin" / "java"


def _home_of(program: str) -> Path:
    home = Path(program).resolve().parents[1]
    if (home / "release").exists():
        return home
    # A version manager's shim, or the launcher of macOS: only the JVM knows where it lives.
    done = capture(program, "-XshowSettings:properties", "-version")
    match = re.search(r"java\.home = (.+)", done.stderr)
    return Path(match[1]) if match else home


def _is_suitable(home: Path) -> bool:
    try:
        match = re.search(r'^JAVA_VERSION="(\d+)', (home / "release").read_text(), re.MULTILINE)
    except OSError:
        return False
    return match is not None and int(match[1]) >= OLDEST and (home / "bin" / "javac").exists()
