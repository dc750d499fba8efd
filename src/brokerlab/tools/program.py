"""Running a program on the control machine, to its end."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path


def capture(
    *argv: str | Path, cwd: Path | None = None, env: Mapping[str, str] | None = None, errors: str = "strict"
) -> subprocess.CompletedProcess[str]:
    """It gets no input, and may fail. `env` is laid over ours, and `errors` is for decoding its output."""
    env = {**os.environ, **(env or {})}
    return subprocess.run(
        argv, cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors=errors
    )
