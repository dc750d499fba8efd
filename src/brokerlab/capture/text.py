"""A twin as a suite's file, and as a summary for the terminal."""

import io
import textwrap
from collections.abc import Iterator
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap

from brokerlab.capture.folding import REPLAY
from brokerlab.capture.model import Notes
from brokerlab.capture.twin import Twin
from brokerlab.capture.workload import Workload, significant
from brokerlab.formatting import count, listed, number, printable, table
from brokerlab.inputs.units import show_size, show_time
from brokerlab.suite import size_mix

_WIDTH = 108
_SWEEP = """\
# A run of this file measures the twin, and says how like the cluster it was. To tune it, add a search
# (docs/optimize.md), as in `optimize: {goal: latency, budget: 60}`, or else sweeps:
# sweeps:
#   - name: as-captured
#     vary: {load_factor: [1]}
#   - name: io-threads
#     vary: {broker.num.io.threads: [4, 16]}
#   - name: headroom
#     fixed: {load_factor: search}
"""


def suite_text(twin: Twin) -> str:
    lines = ["---", *_comment([headline(twin), "", *note_lines(twin.notes)]), "name: captured", "base:"]
    lines += [f"  duration: {twin.duration}s", "  arrivals: poisson", "  workloads:"]
    for name, workload in twin.workloads.items():
        lines += [f"    {line}" for line in _comment(_wrapped(_about(name, workload), 6))]
        lines.append(textwrap.indent(_yaml({name: _compact(workload.settings)}), "    "))
    captured = twin.captured.model_dump(exclude_none=True)
    captured["window"] = f"{twin.captured.window:g}s"
    captured["production"] = {
        name: _inline({key: significant(value, 4) for key, value in figures.items()})
        for name, figures in captured["production"].items()
    }
    lines += [_SWEEP, "# Each broker's means, for each second.", _yaml({"captured": captured})]
    return "\n".join(lines)


def headline(twin: Twin) -> str:
    captured = twin.captured
    brokers = count(len(captured.production), "broker")
    window = f"{show_time(captured.window)} until {captured.taken}"
    return f"A twin of the traffic of {brokers}, watched for {window}."


def note_lines(notes: Notes) -> Iterator[str]:
    parts = (("Measured", notes.measured), ("Inferred", notes.inferred), ("Not seen", notes.unseen))
    for title, sentences in parts:
        if sentences:
            yield f"{title}:"
        for sentence in sentences:
            yield from textwrap.wrap(
                printable(sentence), _WIDTH - 2, initial_indent="- ", subsequent_indent="  "
            )


def workloads_table(twin: Twin) -> str:
    def row(name: str, workload: Workload) -> list[str]:
        own = workload.settings
        shares = {size: float(share.rstrip("%")) for size, share in own.get("record_sizes", {}).items()}
        return [
            name,
            "" if name == REPLAY else f"{len(workload.flows):,}",
            number(own["rate"]),
            show_size(size_mix.mean(shares) if shares else own["record_size"]),
            own.get("producer", {}).get("compression.type", ""),
            "replay" if name == REPLAY else str(workload.groups),
            "varies" if "rate_pattern" in own else "steady",
        ]

    head = ("workload", "topics", "records/s", "size", "codec", "groups", "rate")
    return table(head, [row(*each) for each in twin.workloads.items()], right=(1, 2, 3, 5))


def _about(name: str, workload: Workload) -> str:
    """What was seen, before any scaling."""
    flows = workload.flows
    lags: dict[str, int] = {}
    for reader in (each for flow in flows for each in flow.topic.readers):
        if reader.keeps_up != (name == REPLAY):
            lags[reader.group] = lags.get(reader.group, 0) + reader.lag
    groups = listed(
        f"{group} (lag {lag:,})" for group, lag in sorted(lags.items(), key=lambda each: -each[1])
    )
    topics = listed(flow.topic.name for flow in flows)
    if name == REPLAY:
        return f"Reads of {topics} by {groups}." if groups else "Reads by consumers that commit nothing."
    return f"{topics}: {show_size(sum(flow.bytes for flow in flows))}/s in." + (
        f" Read by {groups}." if groups else ""
    )


def _wrapped(text: str, indent: int) -> list[str]:
    # A group's name can be any text, and must not leave its comment.
    return textwrap.wrap(printable(text), _WIDTH - indent)


def _comment(lines: list[str]) -> list[str]:
    return [f"# {line}".rstrip() for line in lines]


def _compact(settings: dict[str, Any]) -> dict[str, Any]:
    """With a line for each setting, and for each step of a pattern."""
    return {
        key: [_inline(step) for step in value] if isinstance(value, list) else _inline(value)
        for key, value in settings.items()
    }


def _inline(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    mapping = CommentedMap(value)
    mapping.fa.set_flow_style()
    return mapping


def _yaml(value: dict[str, Any]) -> str:
    text, yaml = io.StringIO(), YAML()
    yaml.width = 1 << 20
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(value, text)
    return text.getvalue()
