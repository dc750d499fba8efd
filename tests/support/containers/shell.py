"""Running the system's own tools."""

import shlex
import subprocess
import time


def sh(*argv, **options):
    """Run a command and return its output. A failure carries what the command said."""
    argv = [str(word) for word in argv]
    done = subprocess.run(argv, capture_output=True, text=True, check=False, **options)
    if done.returncode:
        said = (done.stdout + done.stderr)[-4000:]
        raise RuntimeError(f"{shlex.join(argv)} exited with {done.returncode}:\n{said}")
    return done.stdout


def wait_until(condition, seconds, what):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s for {what}")
        time.sleep(0.1)
