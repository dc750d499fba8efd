"""The set-up that a run measured, and its baselines, as tables."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from brokerlab import formatting as fmt
from brokerlab.analysis import allowances, baselines, naming, setups, sustained
from brokerlab.report.rows import Bar
from brokerlab.results.model import Baseline, Run

_KINDS = {
    "local": "local processes",
    "hosts": "own hosts",
    "aws": "AWS",
    "azure": "Azure",
    "gcp": "GCP",
    "custom": "custom cloud",
}
_MODES = {"kraft": "KRaft", "zookeeper": "ZooKeeper"}


def headline(run: Run) -> list[str]:
    """The cluster in a few phrases."""
    if not (cluster := run.cluster):
        return []
    versions = fmt.listed(setups.kafka_versions(run))
    phrases = [
        versions and f"Kafka {versions}",
        cluster.metadata_mode and _MODES[cluster.metadata_mode],
        fmt.count(cluster.brokers, "broker"),
        " ".join(filter(None, [_KINDS.get(cluster.kind, f"{cluster.kind} cluster"), cluster.region])),
        cluster.profile and f"profile {cluster.profile}",
        cluster.security_protocol != "PLAINTEXT" and cluster.security_protocol,
    ]
    return [phrase for phrase in phrases if phrase]


def facts(run: Run) -> dict[str, str]:
    found = {"Run": run.id, "Started": f"{run.started:%Y-%m-%d %H:%M %Z}"}
    if run.ended:
        found["Took"] = f"{fmt.number((run.ended.timestamp() - run.started.timestamp()) / 60, 2)} min"
    if run.search:
        found["Order of trials"] = f"chosen by the search, with seed {run.seed}"
    elif run.stages:
        found["Order of trials"] = f"shuffled with seed {run.seed}, in {fmt.count(len(run.stages), 'stage')}"
    if waits := [each for stage in run.stages for each in stage.settling]:
        found["Settling"] = f"{fmt.number(sum(each.seconds for each in waits), 2)} s"
        if len(waits) > 1:
            found["Settling"] += f" in {len(waits):,} waits"
        if short := sum(bool(each.unsettled) for each in waits):
            found["Settling"] += f"; {f'{short:,} ' if len(waits) > 1 else ''}not settled by the end"
    if spent := sustained.spending(run):
        found["Burst credits"] = spent
    found |= _limits(run)
    if run.cluster:
        found |= {"Cluster": run.cluster.name, "Security": run.cluster.security_protocol}
    return found | run.versions


def _limits(run: Run) -> dict[str, str]:
    """Each different limit once, for the brokers and for the load hosts."""
    said: dict[str, dict[str, None]] = defaultdict(dict)
    for each in allowances.published(run.cluster):
        resource, limit = each.resource, each.limit
        if resource != "network_in":
            text = f"{resource.partition('_')[0].replace('iops', 'disk').replace('cpu', 'CPU')} "
            text += allowances.show(resource, limit.sustained) if limit.sustained else "unknown"
            text += f", in bursts {allowances.show(resource, limit.burst)}" if limit.burst else ""
            said[f"Sustained, each {'broker' if each.on_broker else 'load host'}"][text] = None
    return {who: "; ".join(texts) for who, texts in said.items()}


def shared_machines(run: Run) -> set[str]:
    """The machines that are more than one host, so that their cores and memory are no one host's."""
    hosts = Counter(host.hardware.machine_id for host in run.cluster.hosts) if run.cluster else Counter()
    return {machine for machine, count in hosts.items() if count > 1}


def text(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}={text(each)}" for key, each in value.items())
    return " ".join(map(text, value)) if isinstance(value, list) else naming.plain(value)


def settings(run: Run) -> dict[str, dict[str, dict[str, list[str]]]]:
    """By section, key and value: the hosts that read it back."""
    found: dict[str, dict[str, dict[str, list[str]]]] = defaultdict(
        lambda: defaultdict(lambda: defaultdict(list))
    )
    for host in run.cluster.hosts if run.cluster else []:
        for section, values in host.settings.items():
            for key, value in sorted(values.items()):
                found[section][key][text(value)].append(host.name)
    return found


@dataclass(frozen=True)
class BaselineTest:
    title: str
    unit: str
    rows: list[tuple[str, Baseline, Bar, bool]]  # with where it was taken, and whether it is slow
    notes: list[str]


def baseline_tests(run: Run) -> list[BaselineTest]:
    slow = {id(each.baseline) for each in baselines.stragglers(run.baselines)}
    hosts = {host.name for host in run.cluster.hosts} if run.cluster else set()
    tests = []
    for (tool, test, unit), rows in baselines.by_test(run.baselines).items():
        top = max(row.value or 0 for row in rows) or 1
        one_each = len({row.host for row in rows}) == len(rows)
        drawn = [
            (
                f"{row.host} to {row.target}"
                if row.target in hosts
                else row.host
                if one_each
                else f"{row.host} {row.target}",
                row,
                Bar(round(100 * (row.value or 0) / top, 1), None, None),
                id(row) in slow,
            )
            for row in rows
        ]
        notes = list(dict.fromkeys(row.note for row in rows if row.note))
        tests.append(BaselineTest(f"{tool} {test.replace('_', ' ')}", unit, drawn, notes))
    return tests
