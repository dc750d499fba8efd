"""Which of a suite's settings a drill's load can honour, and taking them from a suite's file."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from brokerlab import formatting as fmt
from brokerlab.errors import InputError
from brokerlab.inputs import document
from brokerlab.inputs.faults import FileFaults
from brokerlab.inputs.nearest import suggestion
from brokerlab.inputs.node import Node
from brokerlab.profile.sections import allowed_keys
from brokerlab.suite import keys, workloads
from brokerlab.suite.load import expand
from brokerlab.suite.model import Point
from brokerlab.suite.shape import Shape
from brokerlab.suite.typed_rate import FLAT_OUT

KEEP_ALL = {"retention.ms": "-1", "retention.bytes": "-1", "cleanup.policy": "delete"}

_HONOURED = (
    "partitions", "replication_factor", "record_size", "record_sizes", "compressibility", "payload",
    "payload_file", "headers", "keys", "key_count", "producers", "consumers", "transaction_records",
    "abort_share", "rate", "load_factor", "backlog", "profile",
)  # fmt: skip
# A drill's timeline takes their place.
_TIMING = ("warmup", "duration", "records", "repeats", "precision")
# What a suite does with its base, of which a drill takes nothing.
_PLANS = ("sweeps", "optimize")
_REFERENCE = ("suite", "name")
_STEADY = "a drill holds a steady load, so that pauses show"
_PLAIN = Point()


@dataclass(frozen=True)
class Borrowed:
    """A suite's workload, or nothing."""

    settings: keys.Layer = field(default_factory=dict)
    slo: dict[str, float] = field(default_factory=dict)  # by the keys of `expect`
    allow_keys: tuple[str, ...] = ()
    origin: str = ""


def typed(node: Node | None, shape: Shape, faults: FileFaults) -> keys.Layer:
    """The settings under a drill's own `workload`, but for those that are wrong."""
    layer: keys.Layer = {}
    with faults.reading():
        entries = {
            key: each for key, each in (node.mapping() if node else {}).items() if key not in _REFERENCE
        }
        layer = keys.flatten(node and replace(node, value=entries), faults)
    return {key: value for key, value in layer.items() if _is_honoured(key, value, shape, faults)}


def varied(vary: Node | None, shape: Shape, faults: FileFaults) -> set[str]:
    """The keys under `vary`, whose values it checks."""
    grids = [keys.flatten(grid, faults) for grid in (vary.one_or_more() if vary else [])]
    for key, values in (each for grid in grids for each in grid.items()):
        for value in values.one_or_more():
            entries = value.mapping() if isinstance(value.value, dict) else {}
            _is_honoured(key, entries.get("value", value), shape, faults)
            for other, node in keys.flatten(entries.get("with"), faults).items():
                _is_honoured(other, node, shape, faults)
    return {key for grid in grids for key in grid}


def _is_honoured(key: str, node: Node, shape: Shape, faults: FileFaults) -> bool:
    name, own = keys.split_key(key)
    # A workload's name has an entry too, and one fault is enough for all its settings.
    if name and own and faults.left_out(keys.WORKLOADS):
        return False
    with faults.reading(keys.WORKLOADS if name else key):
        _check(key, node, shape)
        return True
    return False


def borrow(nodes: Sequence[Node], overridden: Collection[str], shape: Shape) -> Borrowed:
    """What the last of these `workload` entries to name a suite takes from it."""
    named: dict[str, Node] = {}
    for node in nodes:
        own = {key: each for key, each in node.mapping().items() if key in _REFERENCE}
        named = own if "suite" in own else named | own
    if "suite" not in named:
        if named:
            raise named["name"].error(
                "names one of a suite's workloads. Put `suite` beside it, or remove it."
            )
        return Borrowed()
    reference = named["suite"]
    typed_name = reference.text()
    try:
        root = document.read(document.locate(typed_name, "suite", Path(reference.source).parent))
    except InputError as error:
        raise reference.error(*error.faults) from None
    entries = root.mapping()
    suite = expand(replace(root, value={key: e for key, e in entries.items() if key not in _PLANS}), shape)
    name = _choose(suite.points[0], reference, named.get("name"))
    point = suite.points[0].workloads.get(name, suite.points[0])
    [common], found = workloads.split([keys.flatten(entries.get("base"))])
    layer = common | (found[name].layers[0] if name else {})
    settings = dict(_in_force(layer, point))
    _refuse(settings, point, overridden, reference)
    replaced = [key for key in _TIMING if key in layer] + [key for key in _PLANS if key in entries]
    return Borrowed(
        settings,
        # As in a suite, a bound is on the acknowledgement if nothing is consumed.
        {("" if point.consumers else "ack_") + key: bound for key, bound in point.slo.items()},
        allowed_keys(entries.get("allow_keys")),
        f"The load is {f'the workload {name}' if name else 'the base'} of the suite {suite.name}"
        + (f", without its {fmt.listed(replaced, len(replaced))}." if replaced else ".")
        + ("" if point.consumers else " It has no consumers, so the drill adds its own."),
    )


def _choose(point: Point, reference: Node, name: Node | None) -> str:
    if name is None:
        if len(point.workloads) > 1:
            raise reference.error(
                f"is a mix, and a drill runs one workload. Add `name`: one of {', '.join(point.workloads)}."
            )
        return next(iter(point.workloads), "")
    if not point.workloads:
        raise name.error("the suite's base has no `workloads`. Remove this, to take the base itself.")
    if name.word() not in point.workloads:
        raise name.error(f"the suite runs no such workload. {suggestion(name.word(), point.workloads)}")
    return name.word()


def _in_force(layer: keys.Layer, point: Point) -> Iterator[tuple[str, Node]]:
    """The settings that shape `point`: not those that restate a default, or that a workload has replaced."""
    for key, node in layer.items():
        if key in (*_TIMING, "mode") or key.startswith("slo."):
            continue
        if key == "record_size" and (point.record_sizes or point.payload_file):
            continue
        # The default number of replicas depends on the cluster.
        if "." in key or key == "replication_factor" or getattr(point, key) != getattr(_PLAIN, key):
            # A path was relative to the suite's folder.
            yield key, node.holding(getattr(point, key)) if key in ("payload_file", "profile") else node


def _refuse(settings: keys.Layer, point: Point, overridden: Collection[str], reference: Node) -> None:
    """Every setting of a suite that a drill cannot honour, in one error."""
    if point.mode == "consume":
        raise reference.error("this workload only reads, and a drill checks what it writes. Choose another.")
    faults = [(key, node, *found) for key, node in settings.items() if (found := _obstacle(key, node))]
    if point.rate == "max":
        faults.append(("rate", reference, f"the suite sets no rate, and {_STEADY}", "a number"))
    if "backlog" in settings:
        why = "a drill's consumers read its backlog before the load starts, so there is no replay"
        faults.append(("backlog", settings["backlog"], why, "0, or to a size for such history"))
    lines = [
        str(node.error(f"{why}. Under the drill's `workload`, set {key} to {instead}."))
        for key, node, why, instead in faults
        if key not in overridden
    ]
    if lines:
        raise reference.error("\n".join(["a drill cannot run this workload as it stands.", *lines]))


def _obstacle(key: str, node: Node) -> tuple[str, str] | None:
    """Why a drill cannot honour a setting, and a value that it can."""
    section, _, name = key.partition(".")
    unpaced = (*FLAT_OUT, "search") if key == "rate" else ("max", "search")
    if key in ("rate", "producers", "load_factor") and node.says(*unpaced):
        return _STEADY, "a number"
    if section == "topic" and name in KEEP_ALL and not node.says("unset", KEEP_ALL[name]):
        return "a drill's topic keeps every record, or deleted ones would count as lost", "unset"
    if key not in _HONOURED and not name:
        return "the load of a drill cannot do this", "unset"
    return None


def _check(key: str, node: Node, shape: Shape) -> None:
    """A setting that was typed in the drill."""
    section, _, name = key.partition(".")
    if section == keys.WORKLOADS:
        raise node.error("a drill runs one workload. Give its settings here, or its `suite` and `name`.")
    if section == "slo":
        raise node.error(f"has no meaning in a drill's workload. Put {name} under `expect`.")
    if key == "consumers" and node.says("0", "unset"):
        raise node.error("a drill shows what consumers see too. Give 1 or more.")
    if key in ("rate", "producers") and node.says("unset"):
        raise node.error(f"{_STEADY}. Give a number.")
    if not (found := _obstacle(key, node)):
        return
    if name or key in _HONOURED:
        raise node.error(f"{found[0]}. {'Remove it' if name else 'Give a number'}.")
    if key in (*_TIMING, "mode") or not _is_default(key, node, shape):
        raise node.error(
            f"has no meaning in a drill, whose workload takes {', '.join(_HONOURED)}. Remove it."
        )


def _is_default(key: str, node: Node, shape: Shape) -> bool:
    """That is how a drill takes a suite's setting away."""
    return node.says("unset") or keys.READERS[key](node, shape.names()) == getattr(_PLAIN, key)
