"""The shape that an inventory promises, for expanding a suite before any host has been asked."""

import os
import shutil
from collections.abc import Mapping, Sequence
from typing import Any

import psutil

from brokerlab.lab.model import Lab
from brokerlab.suite.shape import Shape


def expected_shape(lab: Lab, variables: Mapping[str, Any], groups: Mapping[str, Sequence[str]]) -> Shape:
    """What the inventory tells, before any host has been asked."""
    known: dict[str, Any] = {"kind": lab.kind, "broker_settings": None}
    for field, name in (("kafka_version", "kafka_version"), ("metadata_mode", "kafka_metadata_mode")):
        if lab.kind != "external" and "{{" not in (value := str(variables.get(name) or "{{")):
            known[field] = value
    for field, group in (("brokers", "kafka_broker"), ("load_hosts", "load")):
        if groups.get(group):
            known[field] = len(groups[group])
    # Outside a playbook it may be a template, which says nothing yet.
    if str(variables.get("tuning_apply")).lower() in ("false", "no", "off", "0"):
        known["tuning_apply"] = False
    if lab.kind == "local":
        known["cores"] = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        known["memory_bytes"] = psutil.virtual_memory().total
        known["disk_bytes"] = shutil.disk_usage(lab.workspace).free // lab.brokers
    elif lab.is_cloud:
        from brokerlab.cloud.shape import cloud_shape

        known |= cloud_shape(variables, lab)
    return Shape(**known)
