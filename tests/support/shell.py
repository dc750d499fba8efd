"""Running programs, and waiting for what they do."""

import shlex
import subprocess
import time


def sh(*argv, **options):
    """Run a command and return its output. A failure carries what the command said."""
    argv = [str(word) for word in argv]
    done = subprocess.run(argv, capture_output=True, text=True, check=False, **options)
    if done.returncode:
        said = done.stdout[-20000:] + done.stderr[-5000:]
        raise RuntimeError(f"{shlex.join(argv)} exited with {done.returncode}:\n{said}")
    return done.stdout


def run(*argv, merged=False, **options):
    """Run a command that gets no input, and may fail. With `merged`, its errors are in `.stdout` too."""
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT if merged else subprocess.PIPE}
    return subprocess.run(argv, stdin=subprocess.DEVNULL, text=True, **streams, **options)


def spawn(argv, log, **options):
    """Start a command that gets no input, and appends all that it prints to `log`."""
    with log.open("a") as output:
        return subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **options)


def write_script(path, text, interpreter="/bin/sh"):
    path.write_text(f"#!{interpreter}\n{text}\n")
    path.chmod(0o755)
    return path


def wait_until(condition, seconds, what, pause=0.1):
    """The first true value of `condition`."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s for {what}")
        time.sleep(pause)
    return found
