"""Make a virtual environment with pip in it, or say what to install. Any Python 3 can run this."""

import shutil
import subprocess
import sys
from pathlib import Path

OLDEST = (3, 11)


def succeeds(*command: str) -> bool:
    return subprocess.call(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) == 0


def find_python() -> str:
    """This Python if it is new enough, else a newer one from the PATH."""
    check = "import sys; sys.exit(sys.version_info < " + repr(OLDEST) + ")"
    for name in [sys.executable, "python3.13", "python3.12", "python3.11", "python3.14"]:
        if shutil.which(name) and succeeds(name, "-c", check):
            return name
    sys.exit(
        "brokerlab needs Python 3.11 or newer, and this is " + sys.version.split()[0] + ". "
        "Install one, or name it: make PYTHON=/path/to/python3.12"
    )


def make(folder: Path) -> None:
    inside = str(folder / "bin" / "python")
    if Path(inside).exists() and succeeds(inside, "-m", "pip", "--version"):
        return
    python = find_python()
    if succeeds(python, "-m", "venv", str(folder)):
        return
    # Debian and Ubuntu ship `ensurepip` apart, but their own pip can fill an environment that has none.
    if succeeds(python, "-m", "venv", "--without-pip", str(folder)) and succeeds(
        python, "-m", "pip", "--python", inside, "install", "pip"
    ):
        return
    sys.exit(
        python + " has neither ensurepip nor a working pip, so it cannot make a virtual environment. "
        "On Debian or Ubuntu: sudo apt-get install python3-venv"
    )


if __name__ == "__main__":
    make(Path(sys.argv[1]))
