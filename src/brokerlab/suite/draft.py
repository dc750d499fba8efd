"""From the layers of settings of one point to the point, checked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from brokerlab.inputs.faults import FileFaults
from brokerlab.inputs.node import Node
from brokerlab.suite import defaults, idle, mix, rules, workloads
from brokerlab.suite.keys import WORKLOADS, Layer, is_shared, percentile_name, split_key
from brokerlab.suite.model import Point, Scalar
from brokerlab.suite.settings import Settings, SettingsReader
from brokerlab.suite.shape import Shape
from brokerlab.suite.sweeps import Sweep, Value

# A point's layers are base, fixed, each varied value's `with`, and the varied values.
_SWEEP, _POINT = slice(1, None), slice(2, None)


@dataclass
class _Load:
    """A plain point's settings, or one workload's."""

    settings: Settings
    varied: set[str]
    exact: set[str]  # typed for this load at this very point, and so never left out
    inherited: set[str]  # the defaults of a mix that it does not set itself


class Draft:
    """A point whose settings are read, and not yet checked against each other."""

    def __init__(
        self, base: Layer, sweep: Sweep, values: dict[str, Value], reader: SettingsReader, faults: FileFaults
    ) -> None:
        extras = [value.extra for value in values.values()]
        top = {key: value.node for key, value in values.items()}
        self._sweep, self._faults = sweep, faults
        self._refused: set[str] = set()
        self._common, self._workloads = workloads.split([base, sweep.fixed, *extras, top], faults)
        self.settings = reader.read(self._common, faults)
        self._loads = {name: self._read(each.layers, reader) for name, each in self._workloads.items()}
        self.varied = {key: shown for key in values if (shown := self._shown(key)) is not None}

    def point(self, number: int, shape: Shape) -> Point | None:
        """None if its settings do not go together, which is then among the faults."""
        sweep = self._sweep
        label = {
            "id": f"{sweep.name}/{number}",
            "sweep": sweep.name,
            "varied": self.varied,
            "ramp": sweep.ramp,
        }
        if not self._workloads:
            load = _Load(self.settings, set(self.varied), _keys(self._common[_POINT]), set())
            point, _ = _resolve(load, label, shape, in_mix=False)
        elif mixed := self._mix(label, shape):
            point = mixed
        else:
            return None
        if (factor := self.settings.fields.get("load_factor", 1)) not in (1, "search"):
            point = mix.at_factor(mix.changed(point, load_factor=1.0), factor)
        point = defaults.with_replica_selector(point, shape)
        for key, problem in rules.faults(point):
            self._refuse(key, problem)
        return None if self._refused else point

    def chosen(self, workload: str = "") -> dict[str, Any]:
        """What was typed for a workload, with what it inherits; or else outside the workloads."""
        return (self._loads[workload].settings if workload else self.settings).fields

    def _read(self, own: list[Layer], reader: SettingsReader) -> _Load:
        inherited = _keys(self._common) - _keys(own)
        varied = own[-1].keys() | (self._common[-1].keys() & inherited)
        return _Load(reader.read([*self._common, *own], self._faults), varied, _keys(own[_POINT]), inherited)

    def _shown(self, key: str) -> Scalar:
        """None for one that could not be read."""
        name, own = split_key(key)
        if not name:
            return self.settings.shown.get(key)
        if name not in self._workloads:
            return None
        return (
            self._loads[name].settings.shown.get(own)
            if own
            else "on"
            if self._workloads[name].runs
            else "off"
        )

    def _mix(self, label: dict[str, Any], shape: Shape) -> Point | None:
        if "records" in self.settings.fields:
            self._refuse("records", "workloads run together for a time. Set duration in its place.")
            return None
        loads = {name: load for name, load in self._loads.items() if self._workloads[name].runs}
        if not loads:
            first = next(iter(self._workloads.values()))
            self._faults.contradiction(first.node, "every workload is off. Turn one on.")
            return None
        points, unused = {}, []
        for name, load in loads.items():
            for key in defaults.overruled(load.settings.fields, load.inherited):
                del load.settings.fields[key]
            points[name], left_out = _resolve(load, label, shape, in_mix=True)
            unused.append(left_out)
        for key, why in unused[0].items():
            if all(key in each for each in unused):
                self._refuse(key, f"no workload can use this: {why}")
        for key in (key for layer in self._common[_SWEEP] for key in layer if not is_shared(key)):
            if not any(
                self._reaches(_plain_key(key), load) and _plain_key(key) not in left_out
                for load, left_out in zip(loads.values(), unused, strict=True)
            ):
                self._refuse(
                    key,
                    "this is only the workloads' default, and each has a setting of its own in its place. "
                    f"Name the workload, as in {WORKLOADS}.{next(iter(loads))}.{key}.",
                )
        return mix.combine(next(iter(points.values())), points)

    def _reaches(self, key: str, load: _Load) -> bool:
        """Whether a default of the mix stands in this workload."""
        fields = load.settings.fields
        if key == "record_size" and fields.keys() & {"record_sizes", "payload_file"}:
            return False
        return key in load.inherited and (key in fields or key not in self.settings.fields)

    def _refuse(self, key: str, problem: str) -> None:
        """One fault is enough for a key."""
        if key in self._refused:
            return
        self._refused.add(key)
        sweep, (name, own) = self._sweep, split_key(key)
        settings, near = (
            (self._loads[name].settings, self._workloads[name].node) if name else (self.settings, sweep.node)
        )
        node = settings.nodes.get(own) or Node(None, near.source, near.line, key)
        places = [f"the workload {name}"] if name and f"{WORKLOADS}.{name}" not in node.key else []
        if values := ", ".join(f"{each} = {value}" for each, value in self.varied.items()):
            places.append(f"{sweep.called or f'the sweep {sweep.name}'}, at {values}")
        self._faults.contradiction(node, problem, f"(In {' of '.join(places)}.)" if places else "")


def _resolve(load: _Load, label: dict[str, Any], shape: Shape, in_mix: bool) -> tuple[Point, dict[str, str]]:
    """The load without the idle settings that were not typed for it, and why it left out each default."""
    fields = dict(load.settings.fields)
    left_out: dict[str, str] = {}
    while True:
        point = Point(**label, **defaults.with_defaults(fields, load.varied, shape, in_mix))
        for key, decided_by, why in idle.settings(point, in_mix):
            for_other_points = key not in load.exact and not (load.varied - {key}).isdisjoint(decided_by)
            if (for_other_points or key in load.inherited) and _drop(fields, key):
                left_out |= {} if for_other_points else {key: why}
                break
        else:
            return point, left_out


def _drop(fields: dict[str, Any], key: str) -> bool:
    """Whether it was set."""
    section, _, name = key.partition(".")
    if not name:
        return fields.pop(key, None) is not None
    fields[section] = dict(fields.get(section, {}))
    return fields[section].pop(name, None) is not None


def _keys(layers: Sequence[Layer]) -> set[str]:
    return {_plain_key(key) for layer in layers for key in layer}


def _plain_key(key: str) -> str:
    """A bound can be spelt in several ways."""
    return percentile_name(key) if key.startswith("slo.") else key
