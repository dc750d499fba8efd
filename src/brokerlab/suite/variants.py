"""A suite's base with some settings changed, as `optimize` tries it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from brokerlab.errors import InputError
from brokerlab.inputs.faults import FileFaults, gathering
from brokerlab.inputs.node import Node
from brokerlab.suite import mix
from brokerlab.suite.draft import Draft
from brokerlab.suite.fit import Fitter
from brokerlab.suite.keys import Layer
from brokerlab.suite.model import Dimension, Point
from brokerlab.suite.settings import SettingsReader
from brokerlab.suite.sweeps import Sweep, Value


@dataclass
class Variants:
    """The points that a search can make of one suite, on one cluster."""

    root: Node
    base: Layer
    reader: SettingsReader
    fitter: Fitter
    scale: float
    # The reader knows a value by its node, and reads each once.
    _nodes: dict[tuple[str, str], Node] = field(default_factory=dict)

    def point(self, changes: Mapping[str, str]) -> Point:
        """Shrunk and fitted, with one repeat. It is `skipped` if the changes cannot be run."""
        for key, text in changes.items():
            self._nodes.setdefault((key, text), Node(text, self.root.source, key=key))
        try:
            return self.fitted(self.checked({key: self._nodes[key, text] for key, text in changes.items()}))
        except InputError as error:
            why = " ".join(error.faults)
            return mix.changed(self.fitted(self.start), varied=dict(changes), skipped=why)

    def skipped_values(self, space: Iterable[Dimension]) -> dict[tuple[str, str], str]:
        """By key and value, why the cluster cannot run the base with that one change."""
        return {
            (each.key, value): why
            for each in space
            for place, value in enumerate(each.values)
            if place != each.start and (why := self.point({each.key: value}).skipped)
        }

    @cached_property
    def start(self) -> Point:
        """The base, at full scale."""
        return self.checked({})

    def checked(self, changes: Layer) -> Point:
        """At full scale. Raises InputError if a value is wrong, or they do not go together."""
        with gathering() as faults:
            point = self.draft(changes, faults).point(1, self.fitter.shape)
        assert point
        return point

    def draft(self, changes: Layer, faults: FileFaults) -> Draft:
        sweep = Sweep("search" if changes else "base", self.root, {}, [{}], called="the space")
        values = {key: Value(node, {}) for key, node in changes.items()}
        return Draft(self.base, sweep, values, self.reader, faults)

    def fitted(self, point: Point) -> Point:
        return mix.changed(self.fitter.shrunk(point, self.scale), repeats=1, precision=None)
