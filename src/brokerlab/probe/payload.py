"""What is sent to a host to start its probe."""

import base64
import functools
import hashlib
import zipfile
from collections.abc import Sequence
from pathlib import Path

from brokerlab import paths
from brokerlab.errors import LabError
from brokerlab.probe import beans
from brokerlab.remote.helpers import Program, modules_in
from brokerlab.tools.cached import build_once
from brokerlab.tools.java import java_home
from brokerlab.tools.program import capture

_HERE = Path(__file__).parent
_READER = _HERE / "BrokerlabReader1.java"
# Each comes after those that it imports.
_MODULES = ("machine", "cgroup", "process", "attach", "cache", "main")

# It needs no heartbeat: it holds nothing, and its own readings show a broken connection.
PROGRAM = Program(
    "probe", modules_in(_HERE / "remote", "brokerlab.probe.remote", *_MODULES), overlap=True, silence=None
)


def first_line(log_dirs: list[str], config_file: str | None, queries: Sequence[str] = ()) -> bytes:
    """The probe's source and its settings."""
    return PROGRAM.first_line(
        "watch",
        log_dirs=log_dirs,
        config_file=config_file,
        reader=base64.b64encode(reader_jar()).decode() if config_file else None,
        queries=[*beans.queries(), *queries],
    )


@functools.cache
def reader_jar() -> bytes:
    """The JMX reader, compiled on first use."""
    digest = hashlib.sha256(_READER.read_bytes()).hexdigest()[:16]
    return (build_once(paths.cache("jmx-reader", digest), _compile) / "reader.jar").read_bytes()


def _compile(folder: Path) -> None:
    javac = java_home() / "bin" / "javac"
    done = capture(javac, "--release", "11", "-XDstringConcat=inline", "-d", folder, _READER)
    if done.returncode:
        raise LabError(f"{javac} could not compile the JMX reader:\n{done.stderr}")
    with zipfile.ZipFile(folder / "reader.jar", "w", zipfile.ZIP_DEFLATED) as jar:
        jar.writestr("META-INF/MANIFEST.MF", f"Manifest-Version: 1.0\nAgent-Class: {_READER.stem}\n")
        jar.write(folder / f"{_READER.stem}.class", f"{_READER.stem}.class")
