"""Prometheus's JMX exporter: its jar, its rules, and the configuration that scrapes it."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from brokerlab import paths
from brokerlab.errors import InputError
from brokerlab.inputs import units
from brokerlab.tools import maven
from brokerlab.tools.cached import build_once

VERSION = "1.0.1"
_MOST_LABELS = 3


def jar() -> Path:
    def download(folder: Path) -> None:
        artifact = f"-Dartifact=io.prometheus.jmx:jmx_prometheus_javaagent:{VERSION}"
        plugin = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy"
        maven.run(folder, plugin, artifact, f"-DoutputDirectory={folder}")

    return (
        build_once(paths.cache("jmx-exporter", VERSION), download) / f"jmx_prometheus_javaagent-{VERSION}.jar"
    )


def endpoint(address: str, port: int) -> str:
    return f"[{address}]:{port}" if ":" in address else f"{address}:{port}"


def configuration(rules_file: str = "") -> str:
    """The user's file, or ours."""
    try:
        return paths.typed(rules_file).read_text(encoding="utf-8-sig") if rules_file else _own_configuration()
    except (OSError, UnicodeError) as error:
        raise InputError(f"jmx_exporter_rules_file: {error}. Name a UTF-8 file on this machine.") from None


def _own_configuration() -> str:
    """Names as common Kafka dashboards expect them: domain_type_name, with other keys as labels."""
    rules = []
    for count in range(_MOST_LABELS + 1):
        keys = r", (\w+)=([^,>]*)" * count
        labels = {f"${4 + 2 * n}": f"${5 + 2 * n}" for n in range(count)}
        head = r"^kafka\.(\w+)<type=([\w-]+), name=([\w-]+)"
        quantile = {"quantile": f"0.${4 + 2 * count}"}
        rules += [
            _rule(rf"{head}PerSec{keys}><>Count:", "kafka_$1_$2_$3_total", "COUNTER", labels),
            _rule(rf"{head}{keys}><>Value:", "kafka_$1_$2_$3", "GAUGE", labels),
            _rule(rf"{head}{keys}><>Count:", "kafka_$1_$2_$3_count", "UNTYPED", labels),
            _rule(rf"{head}{keys}><>(\d+)thPercentile:", "kafka_$1_$2_$3", "GAUGE", labels | quantile),
        ]
    idle = r"^kafka\.(\w+)<type=(\w+), name=(\w+)Percent><>OneMinuteRate:"
    raft = r"^kafka\.server<type=(raft-metrics|broker-metadata-metrics)><>([\w-]+):"
    rules += [
        _rule(idle, "kafka_$1_$2_$3_percent", "GAUGE", {}),
        _rule(raft, "kafka_server_$1_$2", "GAUGE", {}),
    ]
    names = {"lowercaseOutputName": True, "includeObjectNames": ["kafka.*:*"]}
    return json.dumps(names | {"rules": rules}, indent=1) + "\n"


def _rule(pattern: str, name: str, kind: str, labels: Mapping[str, str]) -> dict[str, Any]:
    return {"pattern": pattern, "name": name, "type": kind, "labels": labels, "cache": True}


def scrape_configuration(lab: str, targets: Mapping[str, str], interval: object) -> str:
    """For Prometheus, given each broker's name and its exporter's endpoint."""
    try:
        milliseconds = round(units.seconds(str(interval)) * 1000)
    except ValueError as error:
        raise InputError(f"prometheus_interval in the inventory: {error}") from None
    if milliseconds < 1000:
        raise InputError(f"prometheus_interval in the inventory is {interval}. Give at least 1s.")
    groups = [{"targets": [target], "labels": {"lab": lab, "host": host}} for host, target in targets.items()]
    job = {"job_name": "kafka", "scrape_interval": f"{milliseconds}ms", "static_configs": groups}
    return json.dumps({"scrape_configs": [job]}, indent=1) + "\n"
