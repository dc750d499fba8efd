"""From a suite's sweeps to the layers of settings that make each point."""

import itertools
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from brokerlab.inputs import units
from brokerlab.inputs.expression import Names, is_expression
from brokerlab.inputs.faults import FileFaults, gathering
from brokerlab.inputs.node import Node
from brokerlab.profile.jvm import UNSET
from brokerlab.suite import compound, typed_rate
from brokerlab.suite.keys import READERS, WORKLOADS, Layer, flatten, split_key
from brokerlab.suite.model import Point
from brokerlab.suite.workloads import is_mix

MAX_POINTS = 10_000

# For a sweep whose name is wrong, or that lost a key that it would go by.
_NAMELESS = "with no name"
_TOO_MANY = f"the suite has more than {MAX_POINTS:,} points, the limit. Vary fewer values, or split it."


@dataclass(frozen=True)
class Value:
    """One value of a varied key, and the settings that go with it."""

    node: Node
    extra: Layer
    computed: bool = False  # from the cluster's shape, so it may come out equal to another


Grid = dict[str, list[Value]]


@dataclass(frozen=True)
class Sweep:
    """A sweep, not yet expanded."""

    name: str
    node: Node
    fixed: Layer
    grids: list[Grid]
    ramp: bool = False
    called: str = ""  # in errors, if not by its name

    def size(self) -> int:
        """How many points it has, at most."""
        return sum(math.prod(len(values) for values in grid.values()) for grid in self.grids)

    def combinations(self) -> Iterator[dict[str, Value]]:
        """Every combination of each grid's values, the last key changing fastest."""
        for grid in self.grids:
            for values in itertools.product(*grid.values()):
                yield dict(zip(grid, values, strict=True))


def read_sweeps(
    node: Node,
    base: Layer,
    names: Names,
    faults: FileFaults | None = None,
    record_size: Callable[[Layer], int] = lambda _: Point().record_size,
) -> list[Sweep]:
    """The sweeps, counted before any is expanded. `record_size` is that under a sweep's `fixed`."""
    sweeps: list[Sweep] = []
    lines: dict[str, int] = {}
    points = 0
    with gathering(faults) as found, found.reading():
        for item in node.sequence():
            if not (sweep := found.attempt(_read_sweep, item, base, names, found, record_size)):
                found.leave_out()
                continue
            if (points := points + sweep.size()) > MAX_POINTS:
                raise item.error(_TOO_MANY)
            if sweep.name in lines and sweep.name != _NAMELESS:
                taken = f"the sweep on line {lines[sweep.name]} is also named {sweep.name!r}."
                found.add(item.error(f"{taken} Give each its own name."))
            lines.setdefault(sweep.name, item.line)
            sweeps.append(sweep)
    return sweeps


def _misplaced(key: str) -> str | None:
    if key in READERS or key in ("base", WORKLOADS):
        return "unknown key. A sweep's own settings go under `fixed`, or under `vary`."
    return None


def _read_sweep(
    node: Node, base: Layer, names: Names, faults: FileFaults, record_size: Callable[[Layer], int]
) -> Sweep:
    before = faults.omissions
    entries = faults.entries(node, ("name", "vary", "fixed", "ramp"), _misplaced)
    fixed = flatten(entries.get("fixed"), faults)
    grids: list[Grid] = [{}]
    with faults.reading():
        if ramp := entries.get("ramp"):
            if "vary" in entries:
                raise ramp.error("a ramp varies only the rate. Move `vary` to a sweep of its own.")
            if faults.left_out(WORKLOADS, "rate"):
                faults.leave_out()  # what its steps are shares of is not known
            elif is_mix(base, fixed):
                grids = [{"load_factor": _read_factors(ramp, (base | fixed).get("load_factor"), names)}]
            else:
                grids = [{"rate": _read_steps(ramp, (base | fixed).get("rate"), names, record_size(fixed))}]
        elif "vary" in entries:
            grids = _read_grids(entries["vary"], fixed, names, faults)
    if "name" in entries:
        name = faults.attempt(read_name, entries["name"])
    else:
        name = ("+".join(grids[0]) or "base") if faults.omissions == before else None
    return Sweep(name or _NAMELESS, node, fixed, grids, ramp="ramp" in entries)


def _read_grids(node: Node, fixed: Layer, names: Names, faults: FileFaults) -> list[Grid]:
    """`vary` is one mapping of keys to values, or a list of such mappings to run one after another."""
    grids: list[Grid] = []
    values_in_all, before = 0, faults.omissions
    for item in node.one_or_more():
        grid: Grid = {}
        for key, values in flatten(item, faults).items():
            if not only_groups(key, values):
                with faults.reading(split_key(key)[1] or WORKLOADS):
                    grid[key] = read_values(split_key(key)[1], values, names, faults)
        if grids and grid.keys() != grids[0].keys() and faults.omissions == before:
            raise item.error(
                "each entry of a list under `vary` sets the same keys. "
                "For every combination of several keys, remove the dashes."
            )
        if (values_in_all := values_in_all + max(map(len, grid.values()), default=0)) > MAX_POINTS:
            raise node.error(_TOO_MANY)
        for layer in (fixed, *(value.extra for values in grid.values() for value in values)):
            for key in grid:
                if key in layer and not only_groups(key, layer[key]):
                    faults.add(layer[key].error("is both fixed and varied in this sweep. Keep one."))
        grids.append(grid)
    if not values_in_all and faults.omissions == before:
        raise node.error("is empty. List keys with their values, as in `partitions: [1, 2, 3]`.")
    return grids


def only_groups(key: str, node: Node) -> bool:
    """Whether this is a workload's name over its settings, and so no setting itself."""
    return not split_key(key)[1] and not isinstance(node.value, str | list)


def read_name(node: Node) -> str:
    """The name of a suite or a sweep."""
    name = node.text().strip()
    if not 0 < len(name) <= 200 or re.search(r"[\x00-\x1f\x7f]", name):
        raise node.error("a name is one line of 1 to 200 characters.")
    return name


def read_values(
    key: str, node: Node, names: Names, faults: FileFaults, unroll: Callable[[Node], list[Node]] | None = None
) -> list[Value]:
    """One key's values. `unroll` makes values of a range, which is otherwise each whole number in it."""
    if node.is_text and re.fullmatch(r"\d\w*(, ?\d\w*)+", node.word()):
        raise node.error(f"to try several values, put them in brackets: [{node.word()}].")
    values: list[Value] = []
    items = node.one_or_more()
    if (
        key == "rate_pattern"
        and items
        and not any(_has_extras(key, i) or not isinstance(i.value, dict) for i in items)
    ):
        items = [node]  # the steps of one pattern
    for item in items:
        extra: Layer = {}
        if _has_extras(key, item):
            entries = item.mapping(("value", "with"), required=["value"])
            item, extra = replace(entries["value"], key=node.key), flatten(entries.get("with"), faults)
        if "." in key:
            # Its name is checked with each value, and a wrong name is one fault.
            item = replace(item, line=node.line)
        unrolled = unroll(item) if unroll else _unroll(item, names)
        values += [Value(each, extra, is_computed(item, names)) for each in unrolled]
        if len(values) > MAX_POINTS:
            raise node.error(_TOO_MANY)
    if not values:
        raise node.error("has no values. List some, as in [1, 2, 3] or 1..3.")
    return values


def _has_extras(key: str, item: Node) -> bool:
    """Whether `item` is {value, with}, and not a value that is itself a mapping."""
    if not isinstance(item.value, dict) or key not in compound.KEYS:
        return isinstance(item.value, dict)
    inner = item.value.get("value")
    # A header may be named value, but its size is a number.
    return inner is not None and (key != "headers" or not inner.is_text or inner.says(UNSET))


def is_computed(node: Node, names: Names) -> bool:
    return node.is_text and is_expression(node.word().replace("..", " "), names)


def range_ends(node: Node, names: Names) -> list[Node]:
    """Both ends of a value such as `1..cores + 1`. None for a value that is no range."""
    rest = r"(?:[^.]|\.\d)*"
    pattern = rf"((?:\d|{'|'.join(names)}){rest}?)\.\.\.?([^./]{rest})"
    ends = re.fullmatch(pattern, node.word()) if node.is_text else None
    return [node.holding(end.strip()) for end in ends.groups()] if ends else []


def _unroll(node: Node, names: Names) -> list[Node]:
    """`1..cores + 1` is each whole number from the one to the other."""
    if not (ends := range_ends(node, names)):
        return [node]
    first, last = (end.whole(names=names) for end in ends)
    if last - first >= MAX_POINTS:
        raise node.error(_TOO_MANY)
    if last < first and not is_computed(node, names):
        raise node.error(f"a range goes upwards. Write {last}..{first}.")
    return [node.holding(str(number)) for number in range(first, last + 1)]


def _read_steps(node: Node, planned: Node | None, names: Names, record_size: int) -> list[Value]:
    """Rates, or percentages of the planned rate, in records a second."""

    def rate(item: Node) -> float:
        if not item.word().endswith("%"):
            return typed_rate.records(item, names, record_size)
        if planned is None or planned.says(*typed_rate.FLAT_OUT, "search"):
            raise node.error(
                "a percentage needs the planned load. Set `rate` to a number of records per second."
            )
        return item.number(units.share) * typed_rate.records(planned, names, record_size)

    return _rising(node, rate, places=4)


def _read_factors(node: Node, planned: Node | None, names: Names) -> list[Value]:
    """Percentages of the planned load factor."""
    whole = 1 if planned is None or planned.says("search", UNSET) else READERS["load_factor"](planned, names)

    def factor(item: Node) -> float:
        if not item.word().endswith("%"):
            raise node.error(
                "a ramp over workloads steps all their rates. Give percentages, as in [50%, 100%]."
            )
        return float(item.number(units.share) * whole)

    return _rising(node, factor, places=8)


def _rising(node: Node, read: Callable[[Node], float], places: int) -> list[Value]:
    steps: list[Value] = []
    previous = 0.0
    with gathering() as faults:
        for item in node.sequence():
            with faults.collect():
                if (step := read(item)) <= previous:
                    raise item.error("each step of a ramp must be higher than the one before.")
                steps.append(Value(item.holding(f"{step:.{places}f}"), {}))
                previous = step
    if not steps:
        raise node.error("has no steps. List some, as in [50%, 100%].")
    return steps
