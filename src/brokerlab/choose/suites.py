"""The user's suite, checked for a choice, and the suite that each job runs."""

import io
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from brokerlab import formatting as fmt
from brokerlab.choose import load
from brokerlab.errors import InputError
from brokerlab.inputs import document
from brokerlab.inputs.node import Node
from brokerlab.profile.sections import SECTIONS
from brokerlab.suite import keys, mix, rates
from brokerlab.suite.load import expand
from brokerlab.suite.model import Point, Suite, uses_kafka
from brokerlab.suite.shape import Shape

# What the lab gives a cluster of three brokers or more.
_USUAL_IN_SYNC = 2


@dataclass(frozen=True)
class Study:
    """A suite's file. Its `base` is the load; its sweeps are not run."""

    root: Node
    changes: Mapping[str, Any]  # what its `optimize` found

    @classmethod
    def read(cls, name_or_path: str) -> "Study":
        return cls(document.read(document.locate(name_or_path, "suite")), {})

    @property
    def optimizes(self) -> bool:
        return "optimize" in self.root.mapping()

    def suite(self, shape: Shape) -> Suite:
        """With one point: the load."""
        suite = expand(self._with(["captured"], sweeps=[{"name": "load", "fixed": self.changes}]), shape)
        [point] = suite.points
        typed = mix.at_factor(point, 1.0) if point.load_factor == "search" else point
        return suite.model_copy(update={"points": [typed]})

    def at_factors(self, factors: Sequence[float], shape: Shape) -> Node:
        """A point for each, in this order."""
        typed = float(self.suite(shape).points[0].load_factor)
        values = [f"{typed * factor * 100:.4f}%" for factor in factors]
        return self._with(
            [], sweeps=[{"name": "load", "fixed": self.changes, "vary": {"load_factor": values}}]
        )

    def for_optimize(self) -> Node:
        """Throughput saves brokers, so it is the default goal. At set rates it is the load factor."""
        entries = self.root.mapping()
        goal = None if entries["optimize"].is_text else entries["optimize"].mapping().get("goal")
        if goal and not goal.says("throughput"):
            return self._with(["optimize"])
        base = entries["base"]
        searching = replace(base, value=base.mapping() | {"load_factor": self._node("search")})
        return replace(self.root, value=self._with(["optimize"]).mapping() | {"base": searching})

    def text(self, root: Node) -> str:
        """For a file in another folder."""
        return as_yaml(self._anchored(root.bare(), ""))

    def profile(self, point: Point, lab_profile: str) -> str | None:
        """The file of the host settings that every lab ran `point` with. None if they are `lab_profile`'s."""
        entries = self.root.mapping()
        typed = {key: node.bare() for key, node in keys.flatten(entries.get("base")).items()}
        # `fetch_from: zone` adds a broker setting that nobody typed.
        implied = {f"broker.{key}": value for key, value in point.broker.items()}
        sections: dict[str, dict[str, Any]] = {}
        for key, value in {**implied, **typed, **self.changes}.items():
            section, _, name = key.partition(".")
            if section in SECTIONS:
                sections.setdefault(section, {})[name] = value
        if not sections and not point.profile:
            return None
        allowed = {"allow_keys": entries["allow_keys"].bare()} if "allow_keys" in entries else {}
        return as_yaml({"extends": point.profile or lab_profile, **allowed, **sections})

    def notes(self, suite: Suite) -> Iterator[str]:
        if "sweeps" in self.root.mapping():
            yield "The load is the suite's base. Its sweeps are not run."
        if (seen := suite.captured) and seen.brokers != len(seen.production):
            yield (
                f"The suite was captured for {fmt.count(seen.brokers, 'broker')} from a cluster of "
                f"{len(seen.production)}. For all of production's traffic, its load_factor must be "
                f"{len(seen.production) / seen.brokers:.3g}, and it is {suite.points[0].load_factor:g}."
            )

    def _with(self, kept: Sequence[str], **added: Any) -> Node:
        dropped = {"sweeps", "optimize", "captured"} - set(kept)
        entries = {key: node for key, node in self.root.mapping().items() if key not in dropped}
        named = {"name": self._node(Path(self.root.source).stem)}
        return replace(self.root, value=named | entries | self._node(added).mapping())

    def _node(self, value: Any) -> Node:
        if isinstance(value, Mapping):
            return Node({key: self._node(each) for key, each in value.items()}, self.root.source)
        if isinstance(value, list):
            return Node([self._node(each) for each in value], self.root.source)
        return Node(value if isinstance(value, str) else json.dumps(value), self.root.source)

    def _anchored(self, value: Any, key: str) -> Any:
        """With whole paths for the files that it names."""
        if isinstance(value, dict):
            return {name: self._anchored(each, name) for name, each in value.items()}
        if isinstance(value, list):
            return [self._anchored(each, key) for each in value]
        is_own_profile = key == "profile" and value not in document.shipped_names("profile")
        if value and (is_own_profile or key.rpartition(".")[2] == "payload_file"):
            file = document.find(value, Path(self.root.source).parent)
            return str(file) if file.is_file() else value
        return value


def as_yaml(content: Any) -> str:
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.default_flow_style, yaml.width = False, 4096
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.dump(content, text)
    return text.getvalue()


def checked_load(study: Study, shape: Shape, brokers: Sequence[load.BrokerSettings]) -> Suite:
    """The suite, if its base is a load that a cluster can be chosen for. `brokers` has each inventory's."""
    suite = study.suite(shape)
    larger = {"brokers": shape.brokers * 2, "cores": shape.cores * 2, "memory_bytes": shape.memory_bytes * 2}
    faults = list(_faults(suite.points[0], brokers))
    if _amounts(suite) != _amounts(study.suite(shape.model_copy(update=larger))):
        faults.append(
            "its rates, record sizes, replicas or groups depend on cores, memory or brokers, so each "
            "candidate would carry another load. Give them as numbers."
        )
    if faults:
        raise InputError(*study.root.mapping().get("base", study.root).error(*faults).faults)
    return suite


def _amounts(suite: Suite) -> list[object]:
    return [
        (each.rate, each.record_size, each.replication_factor, each.consumer_groups, each.load_factor)
        for each in mix.parts(suite.points[0])
    ]


def _faults(base: Point, brokers: Sequence[load.BrokerSettings]) -> Iterator[str]:
    writers = load.writers(base)
    if not writers or not uses_kafka(base):
        yield "it writes nothing to Kafka. Set mode to produce or end_to_end, with a driver for Kafka."
        return
    if not any(each.slo for each in mix.parts(base)):
        yield "it has no slo, so any cluster would do. Add one, such as `slo: {p99: 50ms}`."
    for name, point in writers.items():
        whose = f"the workload {name}" if name else "it"
        if rates.set_rate(point) is None:
            yield f"{whose} has `rate: {point.rate}`. Set the rate to choose for, such as 20k or 50MB/s."
        typed = [load.topic_setting(point, each, "min.insync.replicas") or "" for each in brokers]
        in_sync = max((int(each) if each.isdigit() else _USUAL_IN_SYNC for each in typed), default=1)
        if why := stops_with_one_down(point.replication_factor, in_sync):
            yield f"{whose} {why}"


def stops_with_one_down(replicas: int, in_sync: int) -> str | None:
    if in_sync < replicas:
        return None
    lower = ", or lower topic.min.insync.replicas" * (replicas > 1)
    return (
        f"has {fmt.count(replicas, 'replica')} and min.insync.replicas {in_sync}, so it takes no writes with "
        f"a broker down. Raise replication_factor{lower}."
    )
