"""`brokerlab plan`: what a suite or a drill would run, and what that takes."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import groupby
from typing import Annotated, Any

import typer

from brokerlab.errors import Faults, InputError
from brokerlab.inputs import document
from brokerlab.inputs.nearest import nearest
from brokerlab.inputs.units import show_size, show_time
from brokerlab.lab.model import Lab
from brokerlab.profile import jvm
from brokerlab.profile.load import Profile
from brokerlab.profile.resolve import load_for, resolve, resolve_sections
from brokerlab.profile.sections import SECTIONS
from brokerlab.roles import role_defaults
from brokerlab.suite import compound, version_changes
from brokerlab.suite.captured import broker_count_warnings
from brokerlab.suite.estimate import ASSUMED_BYTES_PER_S, Estimate, estimate, read_warmup_limit
from brokerlab.suite.keys import is_setting
from brokerlab.suite.load import load_suite, load_variants
from brokerlab.suite.model import Optimize, Point, Suite, is_compacted
from brokerlab.suite.optimize_rules import is_paced
from brokerlab.suite.shape import Shape, configured

_GOALS = {
    "throughput": "the highest throughput",
    "latency": "the lowest latency",
    "cpu": "the least CPU on the brokers",
}


def command(
    suite: Annotated[
        str, typer.Argument(metavar="NAME", help="A suite, a drill or a profile: a shipped name, or a file.")
    ],
    inventory: Annotated[
        str | None, typer.Option("--inventory", "-i", help="Plan for this inventory's cluster.")
    ] = None,
    scale: Annotated[
        float | None, typer.Option(help="Shrink the suite, as lab_scale does: above 0, up to 1.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every point in full, as JSON.")] = False,
    profile: Annotated[
        str | None, typer.Option(help="Check this profile too, and plan on it, as lab_profile does.")
    ] = None,
    drill: Annotated[
        bool, typer.Option("--drill", help="NAME is a drill, where a suite ships by the same name.")
    ] = False,
) -> None:
    """Check a suite, a drill or a profile, and list what it would run, with the time and disk needed."""
    kind = "drill" if drill else _kind(suite)
    if kind == "profile" and profile:
        raise InputError(f"--profile: {suite} is a profile too. Name a suite or a drill beside it.")
    shown = suite if kind == "profile" else profile
    shape, lab, variables = _from_inventory(inventory) if inventory else (Shape(), None, role_defaults())
    scale = (lab.scale if lab else 1.0) if scale is None else scale
    faults = Faults()
    with faults.collect():
        # Until the profile has been read, no point is held to the brokers' limits.
        shape = shape.model_copy(update={"broker_settings": None})
        tuning = _tuning(shown or (lab.profile if lab else "stock"), shape)
        if shape.kind != "external":
            shape = configured(shape, tuning.profile, [variables])
    with faults.collect():
        if kind == "suite":
            plan = _suite(suite, shape, scale, read_warmup_limit(variables["benchmark_warmup_limit"]))
        else:
            plan = _drill(suite, shape, scale) if kind == "drill" else _Plan()
    faults.check()
    if as_json:
        cluster = {"cluster": shape.model_dump() | {"assumed": _assumed(shape)}}
        print(json.dumps(plan.data | cluster | (tuning.data() if shown else {}), indent=2))
    else:
        shrunk = [f"Shrunk to scale {scale:g}."] if scale != 1 and kind != "profile" else []
        heading = [*plan.title, *_cluster(shape), *plan.warnings, *shrunk]
        print("\n".join([*heading, *(tuning.lines() if shown else []), *plan.lines]))


@dataclass(frozen=True)
class _Plan:
    data: dict[str, Any] = field(default_factory=dict)
    title: Sequence[str] = ()
    warnings: Sequence[str] = ()
    lines: Sequence[str] = ()


@dataclass(frozen=True)
class _Tuning:
    """A profile's values on one broker, by section."""

    profile: Profile
    values: dict[str, dict[str, str]]

    def data(self) -> dict[str, Any]:
        return {"profile": {"name": self.profile.name, **self.values}}

    def lines(self) -> list[str]:
        lines = ["", f"Profile {self.profile.name}, on each broker:"]
        for section, values in self.values.items():
            settings = jvm.flags(values) if section == "jvm" else [f"{k}={v}" for k, v in values.items()]
            lines += [f"  {'' if at else section:10}{each}" for at, each in enumerate(settings)]
        return lines


def _kind(name: str) -> str:
    """A shipped name is a suite's before it is a drill's. A file is told by its keys."""
    shipped = {each: kind for kind in ("profile", "drill", "suite") for each in document.shipped_names(kind)}
    if name in shipped:
        return shipped[name]
    if not os.path.isfile(path := document.find(name)):  # noqa: PTH113 (this never raises)
        return "drill" if name == "all" else shipped.get(nearest(name, shipped) or "", "suite")
    keys = document.read(path).mapping().keys()
    if keys & {"timeline", "cases", "expect"}:
        return "drill"
    is_profile = keys & {"extends", *SECTIONS} and not any(
        key in ("base", "sweeps", "optimize") or (is_setting(key) and key not in SECTIONS) for key in keys
    )
    return "profile" if is_profile else "suite"


def _tuning(name: str, shape: Shape) -> _Tuning:
    profile = load_for(name, shape.host())
    is_known = "memory_bytes" in shape.model_fields_set
    if is_known and (heap := resolve(profile, shape.host()).heap_bytes) >= shape.memory_share():
        raise InputError(
            f"{profile.path}: {show_size(heap)} of heap do not fit in a broker's "
            f"{show_size(shape.memory_share())} of memory. Lower jvm.heap in the profile."
        )
    return _Tuning(profile, resolve_sections(profile, shape.host()))


def _suite(name: str, shape: Shape, scale: float, warmup_limit: float) -> _Plan:
    suite = load_suite(name, shape, scale)
    work = estimate(suite, shape, warmup_limit=warmup_limit)
    data = suite.model_dump() | _estimated(work)
    listing = (
        _search(name, suite, suite.optimize, shape, data["optimize"]) if suite.optimize else _listing(suite)
    )
    return _Plan(
        data,
        [f"{suite.name}: {suite.description}" if suite.description else suite.name],
        broker_count_warnings(suite, shape.brokers),
        [*listing, *_version_changes(suite, shape), "", *_totals(suite, work, shape)],
    )


def _search(name: str, suite: Suite, optimize: Optimize, shape: Shape, data: dict[str, Any]) -> list[str]:
    """The goal, the budget, the start and the space. `data` gains each key's risk and skipped values."""
    # Imported here, so that planning sweeps starts sooner.
    from brokerlab.optimize.space import risk_warnings, risks

    [start] = suite.points
    skipped = {} if start.skipped else load_variants(name, shape, suite.scale).skipped_values(optimize.space)
    risky = risks(optimize)
    for each in data["space"]:
        each["risk"] = risky.get(each["key"])
        each["skipped"] = {value: why for (key, value), why in skipped.items() if key == each["key"]}
    load = f"skipped: {start.skipped}" if start.skipped else ", ".join([_load(start, ""), *_bounds(start)])
    budget = show_time(optimize.seconds) if optimize.seconds else _count(optimize.trials or 0, "trial")
    bounded = any(each.slo for each in (start, *start.workloads.values()))
    lines = [
        "",
        f"Goal:   {_GOALS[optimize.goal]}{', within the slo' if bounded else ''}."
        + (" Each trial is a short search for that rate." if is_paced(suite) else ""),
        f"Budget: {budget}, confirmation included.",
        f"Load:   {load}",
        *_workloads(start),
        "",
        "Space, chosen by the lab:" if optimize.is_default_space else "Space:",
    ]
    width = max(len(each.key) for each in optimize.space)
    for each in optimize.space:
        values = (f"[{value}]" if at == each.start else value for at, value in enumerate(each.values))
        lines.append(f"  {each.key:{width}}  {', '.join(values)}{'  (restart)' if each.restart else ''}")
        lines += [
            f"    {value} is skipped: {why}" for (key, value), why in skipped.items() if key == each.key
        ]
    unknown = any(each.start is None for each in optimize.space)
    rest = ", and from what is in force on the cluster for the other keys" if unknown else ""
    known = any(each.start is not None for each in optimize.space)
    origin = f"the values in brackets{rest}" if known else "what is in force on the cluster"
    return [*lines, f"The search starts from {origin}.", *risk_warnings(optimize)]


def _drill(name: str, shape: Shape, scale: float) -> _Plan:
    # Imported here, so that planning a suite starts sooner.
    from brokerlab.drills import expectations, load, run, staging

    run.check_kind(shape.kind)
    cases = load.load_drills(load.chosen(name), shape, scale)
    obstacles = [case.point.skipped or staging.kind_obstacle(case, shape.kind) for case in cases]
    running = [case for case, why in zip(cases, obstacles, strict=True) if not why]
    work, lines = run.work(running, shape), []
    for case, why in zip(cases, obstacles, strict=True):
        steps = [
            " ".join([step.action, *([show_time(step.seconds)] if step.action == "wait" else step.targets)])
            for step in case.timeline
        ]
        bounds = [f"{key} {expectations.show(key, most)}" for key, most in case.expect.items()]
        details = [
            f"load      {', '.join(_described(case.point))}",
            f"timeline  {', '.join(steps)}" + (f"; {case.rounds} rounds" if case.rounds > 1 else ""),
            f"at most   {', '.join(bounds) or 'no bounds'}",
        ]
        lines += ["", case.title, *(f"  {each}" for each in ([f"cannot run: {why}"] if why else details))]
    blocked = len(cases) - len(running)
    lines += [
        "",
        f"Cases:  {len(running)}{f' (and {blocked} that cannot run)' if blocked else ''}.",
        f"Time:   about {show_time(work.seconds)}, without deployment.",
        f"Disk:   up to {show_size(work.disk_bytes)} on a broker.",
    ]
    listed = [case.model_dump() | {"obstacle": why} for case, why in zip(cases, obstacles, strict=True)]
    return _Plan({"cases": listed} | _estimated(work), lines=lines)


def _estimated(work: Estimate) -> dict[str, Any]:
    return {"estimate": asdict(work) | {"network_bytes": work.network_bytes}}


def _from_inventory(path: str) -> tuple[Shape, Lab, Mapping[str, Any]]:
    # Imported here, so that planning with no inventory starts sooner.
    from brokerlab.workflow.inventory import read

    inventory = read(path)
    return inventory.cluster_shape(), inventory.lab(), inventory.variables


def _assumed(shape: Shape) -> list[str]:
    """A field that is None is unknown, and nothing is assumed of it."""
    return [name for name, value in shape if name not in shape.model_fields_set and value is not None]


def _cluster(shape: Shape) -> list[str]:
    mode = "ZooKeeper" if shape.metadata_mode == "zookeeper" else "KRaft"
    cluster = (
        f"{_count(shape.brokers, 'broker')} {'sharing' if shape.kind == 'local' else 'each with'} "
        f"{_count(shape.cores, 'core')} and {shape.memory_bytes / 2**30:.0f} GiB, "
        f"Kafka {shape.kafka_version} on {mode}, {_count(shape.load_hosts, 'load host')}"
    )
    if "kind" not in shape.model_fields_set:
        return [f"Assumed cluster: {cluster}. Name an inventory with -i to plan for yours."]
    assumed = (
        [f"Assumed until the cluster is asked: {', '.join(_assumed(shape))}."] if _assumed(shape) else []
    )
    return [f"Cluster ({shape.kind}): {cluster}.", *assumed]


def _listing(suite: Suite) -> list[str]:
    lines = []
    for sweep, group in groupby(suite.points, key=lambda point: point.sweep):
        points = list(group)
        labels = [", ".join(f"{key}={_show(value)}" for key, value in p.varied.items()) for p in points]
        width = max(map(len, labels))
        lines += ["", sweep]
        for label, point in zip(labels, points, strict=True):
            detail = f"skipped: {point.skipped}" if point.skipped else _load(point, f"{point.repeats} x ")
            lines.append(f"  {label:{width}}  {detail}" if width else f"  {detail}")
            lines += [] if point.skipped else _workloads(point)
    return lines


def _load(point: Point, times: str) -> str:
    length = show_time(point.duration) if point.duration else f"{point.records} records"
    parts = [_count(len(point.workloads), "workload")] if point.workloads else _described(point)
    if point.load_factor != 1:
        parts.append(f"load factor {_show(point.load_factor)}")
    return ", ".join([*parts, times + length])


def _workloads(point: Point) -> list[str]:
    width = max(map(len, point.workloads), default=0)
    lines = []
    for name, load in point.workloads.items():
        parts = _described(load)
        if load.consumers:
            groups = f" in each of {load.consumer_groups} groups" if load.consumer_groups > 1 else ""
            parts.append(_count(load.consumers, "consumer") + groups)
        parts += [f"backlog {show_size(load.backlog)}"] if load.backlog else []
        parts += ["compacted"] if is_compacted(load) else []
        parts += _bounds(load)
        lines.append(f"    {name:{width}}  {', '.join(parts)}")
    return lines


def _bounds(load: Point) -> list[str]:
    return [f"{percentile} within {bound * 1000:g} ms" for percentile, bound in load.slo.items()]


def _described(load: Point) -> list[str]:
    """What every load has, and then whatever makes it more than a steady stream."""
    rate = f"rate {load.rate}" if isinstance(load.rate, str) else f"{_show(round(load.rate, 6))}/s"
    sizes = f" ({compound.show('record_sizes', load.record_sizes)})" if load.record_sizes else ""
    last_step = sum(step.seconds for step in load.rate_pattern[:-1])
    cut = " (the window closes before its last step)" if last_step >= (load.duration or 0) else ""
    optional = [
        (load.payload == "json", "JSON"),
        (load.headers, f"headers {compound.show('headers', load.headers)}"),
        (load.rate_pattern, f"pattern {compound.show('rate_pattern', load.rate_pattern)}{cut}"),
        (load.arrivals == "poisson", "Poisson arrivals"),
        (load.transaction_records, f"transactions of {load.transaction_records}"),
        (load.abort_share, f"{load.abort_share * 100:g}% aborted"),
        (load.assignment == "share", "share group"),
        (load.processing_time, f"{load.processing_time * 1000:g} ms for each record"),
        (load.consumer_delay, f"reading from {load.consumer_delay:g} s"),
        (load.consumer_restart_every, f"a restart every {load.consumer_restart_every or 0:g} s"),
        (load.consumer_downtime, f"down for {load.consumer_downtime:g} s"),
        (load.fetch_from == "zone", "fetching in its zone"),
    ]
    return [
        load.mode,
        load.driver,
        f"{load.record_size} B{sizes}",
        rate,
        *(text for has, text in optional if has),
    ]


def _version_changes(suite: Suite, shape: Shape) -> list[str]:
    lines = version_changes.lines(suite, shape.kafka_version)
    return ["", *lines] if lines else []


def _totals(suite: Suite, work: Estimate, shape: Shape) -> list[str]:
    skipped = len(suite.points) - work.points
    waits = {
        "for the JVMs to settle": work.settling_seconds,
        "to spend any burst credits": work.spending_seconds,
    }
    waiting = ", and ".join(
        f"up to {show_time(seconds)} is {why}" for why, seconds in waits.items() if seconds
    )
    size = (
        f"Points: {work.points}{f' (and {skipped} skipped)' if skipped else ''}, "
        f"in {_count(work.trials, 'trial')} and {_count(work.stages, 'stage')}."
    )
    if suite.optimize:
        restarts = f"up to {_count(work.stages - 1, 'restart')}" if work.stages > 1 else "no restart"
        size = f"Trials: {'about ' if suite.optimize.seconds else ''}{work.trials}, with {restarts}."
    lines = [
        size,
        f"Time:   about {show_time(work.seconds)}, without deployment and baselines."
        + (f" Of that, {waiting}." if waiting else ""),
        f"Disk:   up to {show_size(work.disk_bytes)} on a broker, "
        f"taking full speed to be {show_size(ASSUMED_BYTES_PER_S)}/s for each.",
    ]
    if shape.disk_bytes is not None and work.disk_bytes > shape.disk_bytes:
        lines.append(
            f"        Each has {show_size(shape.disk_bytes)} free, so retention will bound the long trials."
        )
    return lines


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _show(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
