"""Reading a suite's file and expanding it for one cluster."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from brokerlab.errors import InputError
from brokerlab.inputs import document, units
from brokerlab.inputs.faults import FileFaults, gathering
from brokerlab.inputs.node import Node
from brokerlab.profile.jvm import HEAPS
from brokerlab.profile.sections import SECTIONS, Context, allowed_keys
from brokerlab.suite import keys, mix, rates
from brokerlab.suite.captured import read_captured
from brokerlab.suite.draft import Draft
from brokerlab.suite.fit import Fitter
from brokerlab.suite.model import BASE, Point, Suite
from brokerlab.suite.optimize_key import read_optimize
from brokerlab.suite.scale import shrink
from brokerlab.suite.settings import Settings, SettingsReader
from brokerlab.suite.shape import Shape
from brokerlab.suite.sweeps import Sweep, read_name, read_sweeps
from brokerlab.suite.variants import Variants

_KEYS = ("name", "description", "allow_keys", "base", "sweeps", "optimize", "captured", "spend_credits")
_LONGEST_SPENDING = 24 * 3600
# These give other keys their defaults or their meaning. Without one, any contradiction may be false.
_DECIDING = ("mode", "consumers", "consumer_groups", "driver", "workloads", "load_factor", "payload_file")


def load_suite(name_or_path: str | Path, shape: Shape | None = None, scale: float = 1.0) -> Suite:
    """A shipped suite by name, or the user's by path. Raises InputError if any point is wrong."""
    return expand(document.read(document.locate(name_or_path, "suite")), shape or Shape(), scale)


def load_variants(name_or_path: str | Path, shape: Shape, scale: float = 1.0) -> Variants:
    """What a search can make of a suite that `load_suite` has taken."""
    root = document.read(document.locate(name_or_path, "suite"))
    with gathering() as faults:
        return _variants(root, faults.entries(root, _KEYS, _misplaced), shape, scale, faults)


def expand(root: Node, shape: Shape, scale: float = 1.0, faults: FileFaults | None = None) -> Suite:
    """The suite that a parsed file describes. With `faults`, it is only as much as could be read."""
    if not 0 < scale <= 1:
        raise InputError(f"The scale (lab_scale, --scale) is {scale}. Give a number above 0 and up to 1.")
    with gathering(faults) as found:
        suite = _expand(root, shape, scale, found)
        if found.left_out(*_DECIDING):
            found.leave_out()
    return suite


def _variants(
    root: Node, entries: dict[str, Node], shape: Shape, scale: float, faults: FileFaults
) -> Variants:
    allowed = faults.attempt(allowed_keys, entries.get("allow_keys"))
    context = Context(shape.names(), shape.kafka_version, ("*",) if allowed is None else allowed)
    reader = SettingsReader(context, Path(root.source).parent)
    return Variants(root, keys.flatten(entries.get("base"), faults), reader, Fitter(shape), scale)


def _expand(root: Node, shape: Shape, scale: float, faults: FileFaults) -> Suite:
    entries = faults.entries(root, _KEYS, _misplaced)
    variants = _variants(root, entries, shape, scale, faults)
    base, reader, fitter = variants.base, variants.reader, variants.fitter
    alone = Sweep("base", root, {}, [{}])
    typed: dict[str, dict[str, str]] = {}

    def record_size(fixed: keys.Layer) -> int:
        return int(reader.read([base, fixed], faults).fields.get("record_size", Point().record_size))

    def note_typed(name: str, settings: Settings) -> None:
        if found := _typed(settings, shape, scale):
            typed[name] = found

    def points(sweep: Sweep) -> Iterator[Point]:
        with faults.reading():
            for point, settings in _points(sweep, base, reader, shape, faults):
                note_typed(point.id, settings)
                yield point

    def unvaried(sweep: Sweep, known_as: str | None = None) -> Point | None:
        """None if it is whole only with the varied values."""
        try:
            with gathering() as own:
                made = list(_points(replace(sweep, grids=[{}]), base, reader, shape, own))
        except InputError:
            return None
        [(point, settings)] = made
        if known_as:
            note_typed(known_as, settings)
        return shrink(point, scale)

    sweeps = (
        read_sweeps(entries["sweeps"], base, shape.names(), faults, record_size)
        if "sweeps" in entries
        else []
    )
    optimize = None
    if search := entries.get("optimize"):
        if "sweeps" in entries:
            advice = "Move the sweeps to a suite of their own, or their keys under `optimize.space`."
            faults.add(entries["sweeps"].error(f"a suite has sweeps or optimize, and not both. {advice}"))
        optimize = faults.attempt(read_optimize, search, variants, faults)
    return Suite(
        optimize=optimize,
        name=("name" in entries and faults.attempt(read_name, entries["name"])) or Path(root.source).stem,
        description=("description" in entries and faults.attempt(entries["description"].note)) or "",
        points=[point for sweep in sweeps or [alone] for point in _fitted(points(sweep), fitter, scale)],
        scale=scale,
        base=None if faults else unvaried(alone, BASE),
        typed=typed,
        captured=faults.attempt(read_captured, entries["captured"]) if "captured" in entries else None,
        spend_credits=scale * (faults.attempt(_spend_credits, entries.get("spend_credits")) or 0),
        planned_rates={
            sweep.name: rate
            for sweep in ([] if faults else sweeps)
            if sweep.ramp and (planned := unvaried(sweep)) and (rate := rates.set_rate(planned))
        },
    )


def _spend_credits(node: Node | None) -> float:
    if node is None or node.says("false", "no", "off", "0"):
        return 0.0
    advice = "Give the longest time to spend on burst credits, from 10s to 24h, such as 1h."
    # A bare 30 is more likely meant as minutes than as seconds.
    if not node.is_text or not re.search(r"\d.*[A-Za-z]|:", node.word()):
        raise node.error(f"expected a time with its unit. {advice}")
    seconds = node.number(units.seconds)
    if seconds and not 10 <= seconds <= _LONGEST_SPENDING:
        raise node.error(f"{node.word()!r} is out of range. {advice}")
    return seconds


def _misplaced(key: str) -> str | None:
    return "unknown key here. Settings go under `base`." if keys.is_setting(key) else None


def _typed(settings: Settings, shape: Shape, scale: float) -> dict[str, str]:
    """The host settings that would have another value on another cluster, or at full scale."""
    found = {}
    for key, node in settings.nodes.items():
        section, _, name = key.partition(".")
        if section not in SECTIONS or not node.is_text or name == "flags":
            continue
        # A higher layer may have replaced it under another name, as -Xmx does a heap.
        stands = settings.fields[section].get(name) == settings.shown[key]
        computed = set(re.findall(r"[\w.]+", node.word().lower())) & shape.names().keys()
        if stands and (computed or (scale < 1 and section == "jvm" and name in HEAPS)):
            found[key] = node.text()
    return found


def _points(
    sweep: Sweep, base: keys.Layer, reader: SettingsReader, shape: Shape, faults: FileFaults
) -> Iterator[tuple[Point, Settings]]:
    computed_by_values: dict[frozenset[object], bool] = {}
    number = 0
    for values in sweep.combinations():
        draft = Draft(base, sweep, values, reader, faults)
        # On one core, [1, cores] is one point. A value that was typed twice is a control, and stays.
        computed, same = any(value.computed for value in values.values()), frozenset(draft.varied.items())
        if same in computed_by_values and (computed or computed_by_values[same]):
            continue
        computed_by_values[same] = computed
        number += 1
        if point := draft.point(number, shape):
            yield point, draft.settings


def _fitted(points: Iterator[Point], fitter: Fitter, scale: float) -> Iterator[Point]:
    """One sweep's points, shrunk, and marked where they cannot or need not run."""
    first_by_values: dict[frozenset[object], Point] = {}
    for point in points:
        small = fitter.shrunk(point, scale)
        first = first_by_values.setdefault(frozenset(small.varied.items()), point)
        if not small.skipped and first.varied != point.varied:
            small = mix.changed(small, skipped=f"At scale {scale:g} it is the same as {first.id}.")
        yield small
