"""Programs from conda-forge, installed into the user's cache with no root."""

import asyncio
import hashlib
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from brokerlab import paths
from brokerlab.errors import LabError
from brokerlab.tools.cached import lock_for
from brokerlab.tools.program import capture


def install(name: str, specs: Sequence[str]) -> Path:
    """A prefix that holds `specs`, such as ["maven=3.9"]."""
    digest = hashlib.sha256(" ".join(sorted(specs)).encode()).hexdigest()[:8]
    prefix = paths.cache("tools", f"{name}-{digest}")
    # Packages have their prefix written into them, so they cannot be built aside and renamed.
    complete = prefix / ".complete"
    if complete.exists():
        return prefix
    with lock_for(prefix):
        if not complete.exists():
            shutil.rmtree(prefix, ignore_errors=True)
            # In its own process: rattler's threads do not survive the forks that Ansible makes.
            done = capture(sys.executable, "-m", __name__, prefix, *specs)
            if done.returncode:
                shutil.rmtree(prefix, ignore_errors=True)
                cause = done.stderr.strip().rpartition("Error: ")[2][-600:]
                raise LabError(
                    f"Could not get {', '.join(specs)} from conda-forge: {cause}\n"
                    f"Check the network, or install {name} yourself and put it on the PATH."
                )
            complete.touch()
    return prefix


async def _install(prefix: Path, specs: list[str]) -> None:
    import rattler

    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=paths.cache("conda", "index")),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=paths.cache("conda", "packages"), show_progress=False)


if __name__ == "__main__":
    asyncio.run(_install(Path(sys.argv[1]), sys.argv[2:]))
    # A thread of rattler's that is still running can crash the interpreter as it shuts down.
    os._exit(0)
