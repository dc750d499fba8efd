"""The files of a local lab's JVM agents. Other labs' hosts are asked for theirs by the role `java`."""

from collections.abc import Iterable
from pathlib import Path

from brokerlab.errors import Faults, InputError
from brokerlab.lab.model import Lab
from brokerlab.profile import jvm_words
from brokerlab.profile.load import load_profile
from brokerlab.profile.resolve import HostShape, resolve_sections
from brokerlab.suite.model import Suite
from brokerlab.suite.shape import Shape


def check(lab: Lab, suite: Suite, shape: Shape, inventory_flags: Iterable[str]) -> None:
    """Refuse an agent that this machine lacks. `inventory_flags` are those of kafka_jvm_flags."""
    if lab.kind != "local":
        return
    points = [point for point in suite.points if not point.skipped]
    space = suite.optimize.space if suite.optimize else ()
    named = {"kafka_jvm_flags": list(inventory_flags)}
    host = HostShape(shape.cores, shape.memory_share(), shape.brokers, shape.kafka_version, "")
    # A point's flags replace its profile's. The lab is deployed with its own profile first.
    profiles = [
        lab.profile,
        *(point.profile for point in points if point.profile and "flags" not in point.jvm),
    ]
    for profile in map(load_profile, dict.fromkeys(profiles)):
        section = resolve_sections(profile, host, only=["jvm"])["jvm"]
        named[f"{profile.path}: jvm.flags"] = section.get("flags", "").split()
    for section_name in ("jvm", "client_jvm"):
        lines = [getattr(point, section_name).get("flags", "") for point in points]
        lines += (value for each in space if each.key == f"{section_name}.flags" for value in each.values)
        named[f"lab_suite: {section_name}.flags of {suite.name}"] = " ".join(lines).split()
    faults = Faults()
    for where, flags in named.items():
        # A relative path starts from a folder that the deploy makes, and is checked then.
        for file in map(Path, jvm_words.agent_files(flags)):
            if file.is_absolute() and not file.is_file():
                advice = "Put it there, or remove the flag."
                faults.add(InputError(f"{where}: an agent needs {file}, which this machine lacks. {advice}"))
    faults.check()
