"""The Java agent, built from the shipped source on first use."""

import hashlib
import shutil
from pathlib import Path

from brokerlab import paths
from brokerlab.errors import LabError
from brokerlab.tools import maven
from brokerlab.tools.cached import build_once
from brokerlab.tools.java import OLDEST, java_home
from brokerlab.tools.program import capture


def jars() -> Path:
    """One folder with the agent and all that it needs. Its name changes with the source."""
    project = paths.shipped("agent")
    sources = sorted((project / "src" / "main").rglob("*.java"))
    digest = hashlib.sha256()
    for file in [project / "pom.xml", *sources]:
        digest.update(file.relative_to(project).as_posix().encode() + file.read_bytes())
    target = paths.cache("agent", digest.hexdigest()[:16])
    return build_once(target, lambda draft: _build(project, sources, draft))


def _build(project: Path, sources: list[Path], draft: Path) -> None:
    # Maven only fetches the libraries. Its compiler, jar and test plugins would be a far larger download.
    scratch = draft / "build"
    scratch.mkdir()
    shutil.copyfile(project / "pom.xml", scratch / "pom.xml")
    maven.run(scratch, "-Dunchecked", "dependency:copy-dependencies", "-DoutputDirectory=..")
    options = ["--release", str(OLDEST), "-encoding", "UTF-8", "-proc:none", "-cp", "../*", "-d", "classes"]
    _jdk_tool(scratch, "javac", *options, *map(str, sources))
    _jdk_tool(scratch, "jar", "--create", "--file", "../brokerlab-agent.jar", "-C", "classes", ".")
    shutil.rmtree(scratch)


def _jdk_tool(folder: Path, name: str, *args: str) -> None:
    done = capture(java_home() / "bin" / name, *args, cwd=folder, errors="replace")
    if done.returncode:
        raise LabError(f"Could not build the agent. {name} said:\n{(done.stdout + done.stderr)[-4000:]}")
