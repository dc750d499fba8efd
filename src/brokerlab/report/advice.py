"""What `brokerlab recommend` writes and prints: a profile, client settings, and a suite to confirm them."""

import io
import re
from collections import defaultdict
from dataclasses import asdict
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap

from brokerlab import formatting as fmt
from brokerlab.analysis import naming, settings
from brokerlab.analysis.compare import FIGURES
from brokerlab.analysis.recommend import Advice, Recommendation, shown, starting_profile
from brokerlab.analysis.settings import UNSET
from brokerlab.inputs import units
from brokerlab.kafka import properties
from brokerlab.kafka_keys import table
from brokerlab.profile import jvm
from brokerlab.report import terminal
from brokerlab.report.copies import Copies
from brokerlab.results.model import Run
from brokerlab.suite import mix
from brokerlab.suite.model import Point

_CONFIRMING_REPEATS = 5
_MOST_BOUNDS = 8
_LONGEST_NAME = 200  # of a sweep
_KAFKA_SECTIONS = ("producer", "consumer", "topic", "broker")
# Any of these that an earlier call wrote and this one does not would be stale advice.
FILES = (
    *("profile.yml", "confirm.yml", "topic.properties", "client-jvm.options"),
    *(
        f"{client}{library}.properties"
        for client in ("producer", "consumer")
        for library in ("", ".librdkafka")
    ),
)


def file_names(run: Run) -> list[str]:
    """FILES, and those of each workload's clients and topics."""
    workloads = dict.fromkeys(name for point in run.suite.points for name in point.workloads)
    return [
        *FILES,
        *(_own(name, file) for name in workloads for file in FILES if file.endswith(".properties")),
    ]


def _own(workload: str, file: str) -> str:
    # A suite allows no other characters, but run.json may have been edited.
    return f"{re.sub(r'[^A-Za-z0-9_-]', '_', workload)}.{file}" if workload else file


def copies_for(run: Run) -> Copies:
    return Copies(run, _yaml)


def files(run: Run, found: Recommendation, copies: Copies | None = None) -> dict[str, str]:
    """`copies` is filled with the user's files that these name."""
    copies = copies or copies_for(run)
    written = {"profile.yml": _profile(run, found, copies), **_clients(found)}
    if found.together:
        written = {name: f"# {fmt.printable(found.together)}\n{each}" for name, each in written.items()}
    if found.changes:
        written["confirm.yml"] = _suite(run, found, copies)
    return written


def gain(advice: Advice) -> str:
    if not advice.gain:
        return "a gain of unknown size"
    figure = FIGURES[advice.metric] + f" of {advice.workload}" * bool(advice.workload)
    return f"{figure} {fmt.percent(advice.gain.share, True)} ({naming.interval(advice.gain)})"


def _comment(advice: Advice, found: Recommendation) -> str:
    before = shown(advice.key, advice.before)
    said = f"{gain(advice)} over {before}."
    if found.together:
        # `before` is the lab's value, which would be misread beside one that is not.
        said = "Changed by the search." if advice.typed else f"Was {before}."
    return fmt.printable(f"{said} {advice.note}".strip())


def _typed(value: str) -> str | int:
    if re.fullmatch(r"0|-?[1-9]\d{0,17}", value):
        return int(value)
    # A suite refuses 1.125, which is over a thousand in much of the world.
    return f"{value}0" if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", value) else value


def _yaml(document: dict[str, Any]) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.explicit_start, yaml.width = True, 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(document, text)
    return text.getvalue()


def _plugin_keys(keys: list[str]) -> dict[str, list[str]]:
    """Names that Kafka lacks got past the suite's check only because it allowed them."""
    parts = [naming.split(key)[1].partition(".") for key in keys]
    unknown = {
        name
        for section, _, name in parts
        if section in _KAFKA_SECTIONS
        and name not in table.keys(section)
        and name not in table.keys("librdkafka")
    }
    return {"allow_keys": sorted(unknown)} if unknown else {}


def _in_lab(key: str, value: str, typed: str | None) -> str:
    return f" It was {naming.setting(key, value)} in the lab." if typed else ""


def _profile(run: Run, found: Recommendation, copies: Copies) -> str:
    """The profile that the run started from, the suite's own host settings, and over them the changes."""
    values, comments = {}, {}
    for key, each in found.kept.items():
        source = (
            f"As in the sweep {each.sweep}, where a change won." if each.sweep else "As in the suite's base."
        )
        values[key] = each.typed or each.in_lab
        comments[key] = fmt.printable(source + _in_lab(key, each.in_lab, each.typed))
    for advice in found.changes:
        if settings.is_cluster_side(advice.key):
            values[advice.key] = advice.typed or advice.after
            comments[advice.key] = _comment(advice, found) + fmt.printable(
                _in_lab(advice.key, advice.after, advice.typed)
            )
    parent = values.pop("profile", UNSET)
    document = CommentedMap(
        name="recommended",
        description=f"From the run {run.id}, of the suite {run.suite.name}.",
        extends=copies.portable("profile", starting_profile(run) if parent == UNSET else parent),
        **_plugin_keys(list(values)),
    )
    if "profile" in comments:
        document.yaml_add_eol_comment(comments["profile"], "extends", column=0)
    for key, value in values.items():
        section, _, name = key.partition(".")
        document.setdefault(section, CommentedMap())[name] = _typed(value)
        document[section].yaml_add_eol_comment(comments[key], name, column=0)
    left_out = (fmt.printable(f"# Left out: {key}. {why}") for key, why in found.left_out.items())
    return _yaml(document) + "".join(f"{line}\n" for line in left_out)


def _full_size(advice: Advice) -> str:
    """A client's heap as the suite typed it, if lab_scale shrank it."""
    return str(units.size(advice.typed)) if advice.typed else advice.after


def _clients(found: Recommendation) -> dict[str, str]:
    written: dict[str, str] = defaultdict(str)
    for advice in found.changes:
        workload, key = naming.split(advice.key)
        section, _, name = key.partition(".")
        if settings.is_cluster_side(advice.key):
            continue
        if section == "client_jvm":
            file, line = (
                "client-jvm.options",
                "".join(f"{flag}\n" for flag in jvm.flags({name: _full_size(advice)})),
            )
        elif name:
            library = ".librdkafka" if advice.driver == "librdkafka" and section != "topic" else ""
            file, line = f"{section}{library}.properties", properties.render({name: advice.after})
        else:
            file, line = "topic.properties", f"# Create the topic with {key} {advice.after}.\n"
        if advice.after == UNSET:
            line = f"# Leave {fmt.printable(name or key)} unset.\n"
        written[_own(workload, file)] += f"# {_comment(advice, found)}\n{line}"
    return dict(written)


def _applies(advice: Advice, point: Point) -> bool:
    section, workload = settings.section(advice.key), naming.split(advice.key)[0]
    if workload or point.workloads:
        return workload in point.workloads or section in mix.SHARED
    if section == "consumer" and point.mode == "produce":
        return False
    return section not in ("producer", "consumer", "client_jvm") or advice.driver == point.driver


def _as_typed(point: Point) -> dict[str, Any]:
    """The keys of a suite that make this point again, less the defaults."""
    plain, found = settings.flat(Point()), dict[str, Any]()
    for key, value in settings.flat(point).items():
        workload, own = naming.split(key)
        load, prefix, name = (
            point.workloads.get(workload, point),
            key.removesuffix(own),
            settings.section(key),
        )
        if name == "rate_pattern":
            found[key] = [
                {"for": f"{step.seconds:f}s", "times": _typed(naming.plain(step.times))}
                for step in load.rate_pattern
            ]
        elif name == "record_sizes":
            found[prefix + name] = {size: f"{share * 100:.6f}%" for size, share in load.record_sizes.items()}
        elif name == "headers":
            found[prefix + name] = dict(load.headers)
        elif name == "slo" or (name == "processing_time" and load.processing_time):
            found[key] = f"{float(value):.9f}".rstrip("0").removesuffix(".") + "s"
        # The rates have a set factor in them already, and sizes with their shares have their own mean.
        elif (own == "load_factor" and value != "search") or (own == "record_size" and load.record_sizes):
            continue
        elif value != plain.get(own) or own in ("mode", "replication_factor"):
            found[key] = value
    return found


def _by_workload(values: dict[str, Any]) -> dict[str, Any]:
    """A sweep declares its workloads by naming each whole."""
    found: dict[str, Any] = {}
    for key, value in values.items():
        workload, own = naming.split(key)
        (found.setdefault("workloads", {}).setdefault(workload, {}) if workload else found)[own] = value
    return found


def _suite(run: Run, found: Recommendation, copies: Copies) -> str:
    sweeps, keys = [], []

    def written(values: dict[str, Any]) -> dict[str, Any]:
        return {
            key: _typed(copies.portable(naming.split(key)[1], value)) if isinstance(value, str) else value
            for key, value in values.items()
        }

    for (mode, driver), start in found.starts.items():
        changes = [advice for advice in found.changes if _applies(advice, start.point)]
        fixed = _as_typed(start.point)
        fixed |= {key: each.in_lab for key, each in found.kept.items() if each.sweep}
        for advice in changes:
            fixed.pop(advice.key, None)
        fixed["repeats"] = str(max(_CONFIRMING_REPEATS, start.point.repeats))
        keys += [*fixed, *(advice.key for advice in changes)]
        sweeps.append(
            {
                "name": f"{mode}-{driver}"[:_LONGEST_NAME],
                "fixed": _by_workload(written(fixed)),
                "vary": [
                    written({advice.key: advice.start for advice in changes}),
                    written({advice.key: advice.after for advice in changes}),
                ],
            }
        )
    description = f"The starting point of the run {run.id}, then all the recommended changes together."
    top = {"name": "confirm", "description": description, **_plugin_keys(keys)}
    if seconds := run.suite.spend_credits:
        top["spend_credits"] = f"{round(seconds / run.suite.scale)}s"
    return _yaml(top | {"sweeps": sweeps})


def data(found: Recommendation) -> dict[str, Any]:
    return {
        "goal": found.goal,
        "changes": [asdict(each) for each in found.changes],
        "bounds": found.bounds,
        "left_alone": found.left_alone,
        "left_out": found.left_out,
        "cautions": found.cautions,
    }


def text(found: Recommendation) -> str:
    parts = [terminal.paragraph(line) for line in found.bounds[:_MOST_BOUNDS]]
    if (more := len(found.bounds) - _MOST_BOUNDS) > 0:
        parts.append(f"... and {more:,} more, with --json.")
    parts += [""] * bool(parts)
    if found.changes:
        rows = [
            (
                each.key,
                naming.setting(each.key, each.before),
                naming.setting(each.key, each.after) + (f" ({each.typed})" if each.typed else ""),
                gain(each),
                each.sweep,
            )
            for each in found.changes
        ]
        parts.append(fmt.table(("setting", "from", "to", "measured gain (95% interval)", "sweep"), rows))
        parts += [terminal.paragraph(f"{each.key}: {each.note}", "- ") for each in found.changes if each.note]
    else:
        parts.append(
            f"No change is recommended: no allowed value improved {found.goal} by more than the noise."
        )
    parts += terminal.bullets("Left alone:", [f"{key}: {why}" for key, why in found.left_alone.items()])
    parts += terminal.bullets(
        "Left out of profile.yml:", [f"{key}: {why}" for key, why in found.left_out.items()]
    )
    parts += terminal.bullets("Read with care:", found.cautions)
    return "\n".join(parts)
